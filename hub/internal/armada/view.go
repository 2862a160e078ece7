package armada

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/internal/jobs"
	"github.com/regatta-fleet/regatta/internal/workload"
)

var (
	workloadKind   = schema.GroupKind{Group: kueue.Group, Kind: "Workload"}
	localQueueKind = schema.GroupKind{Group: kueue.Group, Kind: "LocalQueue"}
	cronJobKind    = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	podKind        = jobs.Pod.GVK().GroupKind()
	podParents     = []schema.GroupKind{
		{Kind: "ReplicationController"},
		{Group: "apps", Kind: "DaemonSet"},
		{Group: "apps", Kind: "Deployment"},
		{Group: "apps", Kind: "ReplicaSet"},
		{Group: "apps", Kind: "StatefulSet"},
	}
)

// route is one way in which an object leads to a ClusterQueue. One field is set.
type route struct {
	clusterQueue, localQueue string
	// byDefault leads through the namespace's default LocalQueue, if it has one.
	byDefault bool
	// workload is one that a job would run under, whatever queue the job itself names.
	workload string
	// job is the owner of a Workload, whose queue that will be given.
	job jobs.Ref
}

// view is all that permissions depend on in a job, a parent of jobs, a Workload or a LocalQueue.
type view struct {
	routes []route

	// size is its replicas or 1, and less than 1 while it is suspended, inactive or stopped.
	size     int64
	priority [3]any
	preempt  bool
	owners   []metav1.OwnerReference

	// spec and marks are the rest of what says how it runs.
	spec  map[string]any
	marks map[string]string
	// forLater says that they apply only to jobs that are yet to be made.
	forLater bool
}

// viewOf reads an object of any kind. queuesPods says whether a Pod can be a job by itself.
func viewOf(object *unstructured.Unstructured, queuesPods bool) *view {
	kind := object.GroupVersionKind().GroupKind()
	spec, _ := object.Object["spec"].(map[string]any)
	v := &view{
		size: 1, preempt: workload.AsksToPreempt(object), owners: object.GetOwnerReferences(),
		spec: maps.Clone(spec), marks: marksOf(object), forLater: kind == cronJobKind,
	}
	take := func(key string) any {
		delete(v.spec, key)
		return spec[key]
	}
	if replicas, has := take("replicas").(int64); has {
		v.size = replicas
	}
	if take("suspend") == true {
		v.size = 0
	}
	v.priority[0] = object.GetLabels()[kueue.WorkloadPriorityClassLabel]

	switch {
	case kind == localQueueKind:
		name, _ := take("clusterQueue").(string)
		v.routes = []route{{clusterQueue: name}}
		if policy := take("stopPolicy"); policy != nil && policy != string(kueue.None) {
			v.size = 0
			if policy == string(kueue.HoldAndDrain) {
				// Going from a hold to a drain stops yet more.
				v.size = -1
			}
		}
	case kind == workloadKind:
		name, _ := take("queueName").(string)
		owner, _ := jobs.OwnerOf(object)
		v.routes = []route{{localQueue: name}, {job: owner}}
		v.priority[1], v.priority[2] = take("priority"), take("priorityClassRef")
		if take("active") == false {
			v.size = 0
		}
	case kind == podKind && jobs.IsStartedByParent(object):
	default:
		v.routes = union(routesOf(object), templateRoutes(spec))
		if kind == cronJobKind && namesNoQueue(spec, "jobTemplate") || queuesPods && slices.Contains(podParents, kind) && namesNoQueue(spec, "template") {
			v.routes = append(v.routes, route{byDefault: true})
		}
	}
	v.routes = slices.DeleteFunc(v.routes, func(r route) bool { return r == route{} })
	return v
}

// routesOf returns the routes in the labels and annotations of a job, or of a template for one.
func routesOf(job metav1.Object) []route {
	return union(nil, []route{{localQueue: jobs.QueueName(job)}, {workload: jobs.PrebuiltName(job)}, {workload: jobs.GroupName(job)}})
}

// templateRoutes looks at any depth, since each kind has its templates elsewhere.
func templateRoutes(value any) (routes []route) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			routes = union(routes, templateRoutes(item))
		}
	case map[string]any:
		if value["labels"] != nil || value["annotations"] != nil {
			routes = routesOf(&unstructured.Unstructured{Object: map[string]any{"metadata": value}})
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			routes = union(routes, templateRoutes(value[key]))
		}
	}
	return routes
}

func namesNoQueue(spec map[string]any, template string) bool {
	name, _, _ := unstructured.NestedString(spec, template, "metadata", "labels", kueue.QueueLabel)
	return name == ""
}

// marksOf returns the labels and annotations that steer a job and have no verb of their own.
func marksOf(object metav1.Object) map[string]string {
	marks := map[string]string{}
	for place, all := range map[string]map[string]string{"label ": object.GetLabels(), "annotation ": object.GetAnnotations()} {
		for key, value := range all {
			domain, _, _ := strings.Cut(key, "/")
			if (strings.HasSuffix(domain, kueue.Group) || domain == regatta.Group) &&
				key != kueue.QueueLabel && key != kueue.WorkloadPriorityClassLabel && key != regatta.PreemptAnnotation {
				marks[place+key] = value
			}
		}
	}
	return marks
}
