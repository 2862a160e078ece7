package views

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// Client reads a hub's views. Its errors are those of the Kubernetes API.
type Client struct{ rest rest.Interface }

// NewClient returns a client that acts with server's credentials.
func NewClient(server *rest.Config) (*Client, error) {
	server = rest.CopyConfig(server)
	server.APIPath, server.GroupVersion = "/apis", &GroupVersion
	server.ContentType, server.NegotiatedSerializer = "application/json", scheme.Codecs.WithoutConversion()
	client, err := rest.RESTClientFor(server)
	return &Client{client}, err
}

// Workers lists the fleet by name.
func (c *Client) Workers(ctx context.Context) (*List[Worker], error) {
	return read[List[Worker]](ctx, c.rest.Get().Resource("workers"))
}

// Queues lists the hub's Cohorts and ClusterQueues, each Cohort before what is in it.
func (c *Client) Queues(ctx context.Context) (*List[Queue], error) {
	return read[List[Queue]](ctx, c.rest.Get().Resource("backlogs"))
}

// Findings compares the workers with the hub.
func (c *Client) Findings(ctx context.Context) (*List[Finding], error) {
	return read[List[Finding]](ctx, c.rest.Get().Resource("findings"))
}

// Jobs lists the jobs that have a Workload, in one namespace or, if that is empty, in all.
func (c *Client) Jobs(ctx context.Context, namespace string, q Query) (*JobList, error) {
	return read[JobList](ctx, with(c.in(namespace).Resource("queuedjobs"), q.Values()))
}

// Job returns the job that has that Workload.
func (c *Client) Job(ctx context.Context, namespace, workload string) (*Job, error) {
	return read[Job](ctx, c.in(namespace).Resource("queuedjobs").Name(workload))
}

// Why explains the job that has that Workload.
func (c *Client) Why(ctx context.Context, namespace, workload string) (*Why, error) {
	return read[Why](ctx, c.in(namespace).Resource("queuedjobs").Name(workload).SubResource("why"))
}

// LogOptions chooses a log. Without a Pod and a container it is the first of each.
type LogOptions struct {
	Pod, Container               string
	Follow, Previous, Timestamps bool
	// TailLines is nil for the whole log.
	TailLines *int64
}

// Log streams what a container of the job has printed. The error is 410 Gone once its Pods are.
func (c *Client) Log(ctx context.Context, namespace, workload string, o LogOptions) (io.ReadCloser, error) {
	values := url.Values{
		"pod": {o.Pod}, "container": {o.Container},
		"follow": {strconv.FormatBool(o.Follow)}, "previous": {strconv.FormatBool(o.Previous)}, "timestamps": {strconv.FormatBool(o.Timestamps)},
	}
	if o.TailLines != nil {
		values.Set("tailLines", strconv.FormatInt(*o.TailLines, 10))
	}
	return with(c.in(namespace).Resource("queuedjobs").Name(workload).SubResource("log"), values).Stream(ctx)
}

func (c *Client) in(namespace string) *rest.Request {
	return c.rest.Get().NamespaceIfScoped(namespace, namespace != "")
}

func with(request *rest.Request, values url.Values) *rest.Request {
	for key, all := range values {
		for _, value := range all {
			request.Param(key, value)
		}
	}
	return request
}

func read[T any](ctx context.Context, request *rest.Request) (*T, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	answer := new(T)
	return answer, json.Unmarshal(body, answer)
}

// NotServed tells an API server that knows no views from a view that knows no such job.
func NotServed(err error) bool {
	return apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err)
}

// Outage gives the cause and the fix if err says that a call never reached the views, and otherwise "".
func Outage(err error) string {
	switch {
	case NotServed(err):
		return fmt.Sprintf("this cluster does not serve %s; check that the context is the hub's, and that its chart has views switched on", GroupVersion.Group)
	case apierrors.IsServiceUnavailable(err) && apierrors.IsUnexpectedServerError(err):
		return fmt.Sprintf("the hub's controller does not answer; kubectl describe apiservice %s says why", APIService)
	}
	return ""
}
