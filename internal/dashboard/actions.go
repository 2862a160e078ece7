package dashboard

import (
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/steer"
	"github.com/regatta-fleet/regatta/internal/views"
)

// done is the answer to an action.
type done struct{}

// steering applies an action to the job that the page showed. Which objects that means is the view's word, not the browser's.
func steering(act func(context.Context, client.Client, views.Job) error) func(context.Context, *call) (done, error) {
	return func(ctx context.Context, c *call) (done, error) {
		if c.uid == "" {
			return done{}, badRequest("an action needs the parameter uid, so that it cannot hit a later job of the same name")
		}
		why, err := c.live(ctx)
		if err != nil {
			return done{}, err
		}
		hub, err := c.client()
		if err != nil {
			return done{}, err
		}
		return done{}, act(ctx, hub, why.Job)
	}
}

func reprioritize(ctx context.Context, c *call) (done, error) {
	to := steer.Priority{Class: c.query.Get("class")}
	switch value, err := strconv.ParseInt(c.query.Get("priority"), 10, 32); {
	case (to.Class != "") == c.query.Has("priority"):
		return done{}, badRequest("give either a class or a priority")
	case to.Class != "" && len(validation.IsDNS1123Subdomain(to.Class)) > 0:
		return done{}, badRequest("%q is not a class's name; choose from kubectl get workloadpriorityclasses", to.Class)
	case to.Class == "" && err != nil:
		return done{}, badRequest("the priority is %q; give a whole number that fits in 32 bits", c.query.Get("priority"))
	default:
		to.Value = int32(value)
	}
	return steering(func(ctx context.Context, hub client.Client, job views.Job) error {
		err := steer.Reprioritize(ctx, hub, job, to)
		if apierrors.IsForbidden(err) && to.Class == "" {
			return fmt.Errorf("%w; a number takes the right to patch Workloads, so try a class", err)
		}
		return err
	})(ctx, c)
}

// priorityClasses gives each WorkloadPriorityClass's value by its name.
func priorityClasses(ctx context.Context, c *call) (map[string]int32, error) {
	hub, err := c.client()
	if err != nil {
		return nil, err
	}
	var classes kueue.WorkloadPriorityClassList
	err = hub.List(ctx, &classes)
	values := map[string]int32{}
	for _, class := range classes.Items {
		values[class.Name] = class.Value
	}
	return values, err
}
