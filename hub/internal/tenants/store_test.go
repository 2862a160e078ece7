package tenants

import (
	"context"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

func TestTheSameRefusalsAreAlwaysToldInTheSameWords(t *testing.T) {
	builder := fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{
		Delete: func(_ context.Context, _ client.WithWatch, object client.Object, _ ...client.DeleteOption) error {
			return apierrors.NewForbidden(corev1.Resource("limitranges"), object.GetName(), errors.New("not in "+object.GetNamespace()))
		},
	})
	for _, namespace := range []string{"a", "b", "c"} {
		builder.WithObjects(&corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: outpostName}})
	}
	worker := builder.Build()
	// One try could pass by the luck of a map's order.
	for range 50 {
		trouble := converge[*corev1.LimitRange](t.Context(), worker, client.MatchingLabels{}, &corev1.LimitRangeList{}, nil, nil)
		if got := describe(trouble); !strings.HasSuffix(got, "not in a") {
			t.Fatalf("The worker %s", got)
		}
	}
}
