package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/regatta-fleet/regatta/internal/views"
)

// problem is the body of every failure.
type problem struct {
	Message string `json:"message"`
}

func fail(w http.ResponseWriter, err error) {
	code, message := explain(err)
	writeJSON(w, code, problem{Message: message})
}

// explain keeps the hub's verdicts as they are, and adds the fix where the hub gave none.
func explain(err error) (code int, message string) {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case notServed(err):
		return http.StatusBadGateway, fmt.Sprintf("this cluster does not serve %s; check that it is the hub, and that its chart has views switched on", views.GroupVersion.Group)
	case apierrors.IsServiceUnavailable(err) && apierrors.IsUnexpectedServerError(err):
		return http.StatusServiceUnavailable, fmt.Sprintf("the hub's controller does not answer; kubectl describe apiservice %s.%s says why", views.GroupVersion.Version, views.GroupVersion.Group)
	case answered && status.Status().Code >= http.StatusBadRequest:
		return int(status.Status().Code), err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout, fmt.Sprintf("the hub did not answer within %s; check the load on its API server", answerTime)
	}
	return http.StatusBadGateway, fmt.Sprintf("the call to the hub failed: %v", err)
}

// notServed tells an API server that knows no such view from a view that knows no such job.
func notServed(err error) bool {
	return apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err)
}

func badRequest(format string, args ...any) error {
	return apierrors.NewBadRequest(fmt.Sprintf(format, args...))
}
