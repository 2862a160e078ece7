package autoscaler

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/regatta-fleet/regatta/internal/autoscaling"
	"github.com/regatta-fleet/regatta/internal/sandbox/kubelet"
	"github.com/regatta-fleet/regatta/internal/writes"
)

// signature begins every message, so that nobody takes this for the real thing.
const signature = "The sandbox's stand-in for Cluster Autoscaler "

// A refusal says why a request fails. Any other error is a reason to try again.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// A nodeGroup is the nodes of one request.
type nodeGroup struct {
	name    string
	planned []kubelet.Node
	added   []string
}

func isOpen(request *autoscaling.ProvisioningRequest) bool {
	class, conditions := request.Spec.ProvisioningClassName, request.Status.Conditions
	return (class == autoscaling.AtomicScaleUpClass || class == autoscaling.CheckCapacityClass) && request.DeletionTimestamp == nil &&
		!meta.IsStatusConditionTrue(conditions, autoscaling.Provisioned) && !meta.IsStatusConditionTrue(conditions, autoscaling.Failed)
}

func (a *autoscaler) answer(ctx context.Context, request *autoscaling.ProvisioningRequest) error {
	answered := request.DeepCopy()
	set := func(conditionType, reason, message string) {
		meta.SetStatusCondition(&answered.Status.Conditions, metav1.Condition{
			Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: signature + message + ".", ObservedGeneration: request.Generation,
		})
	}
	set(autoscaling.Accepted, autoscaling.Accepted, "has taken it on")
	switch done, err := a.provide(ctx, answered); {
	case errors.As(err, new(refusal)):
		set(autoscaling.Failed, "CapacityIsNotFound", "refuses: "+err.Error())
	case err != nil:
		return err
	default:
		set(autoscaling.Provisioned, "CapacityIsFound", done)
	}
	return writes.IgnoreStale(writes.Status(ctx, a.client, request, answered))
}

// provide finds or makes room for a request's Pods, and says what it did.
func (a *autoscaler) provide(ctx context.Context, request *autoscaling.ProvisioningRequest) (done string, err error) {
	demands, err := a.demandsOf(ctx, request)
	if err != nil {
		return "", err
	}
	if request.Spec.ProvisioningClassName == autoscaling.CheckCapacityClass {
		nodes, pods := &corev1.NodeList{}, &corev1.PodList{}
		if err := errors.Join(a.client.List(ctx, nodes), a.client.List(ctx, pods)); err != nil {
			return "", err
		}
		return "found room on the nodes that exist", checkCapacity(demands, nodes.Items, pods.Items)
	}
	group, err := a.scaleUp(ctx, request, demands)
	if err != nil {
		return "", err
	}
	request.Status.ProvisioningClassDetails = map[string]autoscaling.Detail{groupDetail: autoscaling.Detail(group.name)}
	return fmt.Sprintf("added the virtual nodes %q", group.added), nil
}

func (a *autoscaler) demandsOf(ctx context.Context, request *autoscaling.ProvisioningRequest) (demands []demand, _ error) {
	for _, podSet := range request.Spec.PodSets {
		var template corev1.PodTemplate
		switch err := a.client.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: podSet.PodTemplateRef.Name}, &template); {
		case apierrors.IsNotFound(err):
			return nil, refuse("PodTemplate %q does not exist", podSet.PodTemplateRef.Name)
		case err != nil:
			return nil, err
		}
		demands = append(demands, newDemand(&template, podSet.Count))
	}
	return demands, nil
}

// scaleUp adds a request's nodes, or those that an earlier call did not get to.
func (a *autoscaler) scaleUp(ctx context.Context, request *autoscaling.ProvisioningRequest, demands []demand) (*nodeGroup, error) {
	group := a.groups[request.UID]
	if group == nil {
		allowed := MaxNodes
		for other := range maps.Values(a.groups) {
			allowed -= len(other.planned) + len(other.added)
		}
		group = &nodeGroup{name: fmt.Sprintf("%s-group-%d", a.cluster, a.lastGroup+1)}
		var err error
		if group.planned, err = planNodes(group.name, demands, allowed); err != nil {
			return nil, err
		}
		a.groups[request.UID] = group
		a.lastGroup++
	}
	for len(group.planned) > 0 {
		node := group.planned[0]
		if err := a.nodes.Add(ctx, node); err != nil {
			return nil, err
		}
		group.planned, group.added = group.planned[1:], append(group.added, node.Name)
		a.log.Info("Added a node", "node", node.Name, "request", client.ObjectKeyFromObject(request))
	}
	return group, nil
}

// scaleDown removes the idle nodes of requests that are gone, and reports whether that was all of theirs.
func (a *autoscaler) scaleDown(ctx context.Context, requests []autoscaling.ProvisioningRequest) (settled bool, err error) {
	settled = true
	for uid, group := range a.groups {
		if slices.ContainsFunc(requests, func(request autoscaling.ProvisioningRequest) bool { return request.UID == uid }) {
			continue
		}
		group.added = slices.DeleteFunc(group.added, func(node string) bool {
			removed, failure := a.removeIfIdle(ctx, node)
			err = errors.Join(err, failure)
			return removed
		})
		if len(group.added) == 0 {
			delete(a.groups, uid)
		} else {
			settled = false
		}
	}
	return settled, err
}

func (a *autoscaler) removeIfIdle(ctx context.Context, node string) (removed bool, _ error) {
	var pods corev1.PodList
	if err := a.client.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node}); err != nil || slices.ContainsFunc(pods.Items, takesRoom) {
		return false, err
	}
	if err := a.nodes.Remove(ctx, node); err != nil {
		return false, err
	}
	a.log.Info("Removed a node", "node", node)
	return true, nil
}
