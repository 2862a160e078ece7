// Package join adds a worker to a hub's fleet, and takes one out.
//
// Start at [Join] and [Leave]. Each looks at both clusters, has a pure function
// decide on the changes, and only then makes them. Callers can rely on four things:
//   - Either can be repeated, also after it was interrupted.
//   - What join did not create is changed only on request. Of that, leave deletes
//     the MultiKueueCluster, a Secret that join took over, and nothing else.
//   - The hub gets only a token of its own account, and no credential is printed.
//   - While a job may run on a worker, its name leads to that cluster and no other.
package join
