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
	switch outage := views.Outage(err); {
	case views.NotServed(err):
		return http.StatusBadGateway, outage
	case outage != "":
		return http.StatusServiceUnavailable, outage
	case answered && status.Status().Code >= http.StatusBadRequest:
		return int(status.Status().Code), err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout, fmt.Sprintf("the hub did not answer within %s; check the load on its API server", answerTime)
	}
	return http.StatusBadGateway, fmt.Sprintf("the call to the hub failed: %v", err)
}

func badRequest(format string, args ...any) error {
	return apierrors.NewBadRequest(fmt.Sprintf(format, args...))
}
