package quota

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// An Amount is a quantity of one resource: millicores of CPU, and whole units
// of anything else. It is never negative.
type Amount int64

const (
	// Max is the largest Amount that any quota can grant.
	Max Amount = math.MaxInt64 - 1
	// Overflow stands for every quantity above Max. Arithmetic stops there and
	// does not wrap, so a request too large to count never fits.
	Overflow Amount = math.MaxInt64
)

// AmountOf converts a quantity of the named resource, rounding up.
// It refuses a negative quantity.
func AmountOf(name corev1.ResourceName, q resource.Quantity) (Amount, error) {
	if q.Sign() < 0 {
		return 0, fmt.Errorf("the quantity of %s is %s, but must be zero or more", name, q.String())
	}
	if q.IsZero() {
		return 0, nil
	}
	scale := scaleOf(name)
	// The estimate comes first because comparing exactly with a quantity such
	// as 1e999999999 would expand all its digits.
	if q.AsApproximateFloat64() > 2*float64(Max) || q.Cmp(*resource.NewScaledQuantity(int64(Max), scale)) > 0 {
		return Overflow, nil
	}
	return Amount(q.ScaledValue(scale)), nil
}

// clamped converts a quantity that validation should have kept from being
// negative, and reads one that is as zero.
func clamped(name corev1.ResourceName, q resource.Quantity) Amount {
	a, err := AmountOf(name, q)
	if err != nil {
		return 0
	}
	return a
}

func scaleOf(name corev1.ResourceName) resource.Scale {
	if name == corev1.ResourceCPU {
		return resource.Milli
	}
	return 0
}

// Quantity returns a as a quantity of the named resource, in the notation that
// people use for it.
func (a Amount) Quantity(name corev1.ResourceName) resource.Quantity {
	q := resource.NewScaledQuantity(int64(a), scaleOf(name))
	q.Format = resource.DecimalSI
	if inBytes(name) && a%1024 == 0 {
		q.Format = resource.BinarySI
	}
	return *q
}

func inBytes(name corev1.ResourceName) bool {
	return strings.HasSuffix(string(name), "memory") || strings.HasSuffix(string(name), "storage") ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// Plus returns a + b, or Overflow.
func (a Amount) Plus(b Amount) Amount {
	if a > Overflow-b {
		return Overflow
	}
	return a + b
}

// Times returns a × n, or Overflow. A negative n counts as zero.
func (a Amount) Times(n int64) Amount {
	hi, lo := bits.Mul64(uint64(a), uint64(max(n, 0)))
	if hi != 0 || lo > uint64(Max) {
		return Overflow
	}
	return Amount(lo)
}

// Requests holds an Amount for each of several resources.
type Requests map[corev1.ResourceName]Amount

// RequestsOf converts every quantity in list. Of several negative ones, its
// error names the first in alphabetical order.
func RequestsOf(list corev1.ResourceList) (Requests, error) {
	r := make(Requests, len(list))
	for _, name := range slices.Sorted(maps.Keys(list)) {
		a, err := AmountOf(name, list[name])
		if err != nil {
			return nil, err
		}
		r[name] = a
	}
	return r, nil
}

// Times returns the requests of n pods that each ask for r.
func (r Requests) Times(n int64) Requests {
	total := make(Requests, len(r))
	for name, a := range r {
		total[name] = a.Times(n)
	}
	return total
}

// Plus returns the requests of both together.
func (r Requests) Plus(other Requests) Requests {
	total := make(Requests, len(r))
	maps.Copy(total, r)
	for name, a := range other {
		total[name] = total[name].Plus(a)
	}
	return total
}

// ResourceList returns r as quantities.
func (r Requests) ResourceList() corev1.ResourceList {
	list := make(corev1.ResourceList, len(r))
	for name, a := range r {
		list[name] = a.Quantity(name)
	}
	return list
}
