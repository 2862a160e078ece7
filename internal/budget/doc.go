// Package budget holds the limits of tenants that quota cannot express: MCAD's quota
// trees and KubeSlice's slices.
//
// Start at [Trees] and [Slices]. Each gives the admission core an [admit.Ledger]. A slice
// also has bounds on each worker, which placement keeps in [Places]. The package does
// no I/O and reads no clock.
//
// Callers can rely on two things:
//   - A ledger's answers depend only on the grants that it holds, and not on the order
//     in which it heard of them. So it can be rebuilt from the Workloads.
//   - A refusal names the node or the level that is short.
package budget
