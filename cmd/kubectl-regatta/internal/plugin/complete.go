package plugin

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/internal/views"
)

// completionPatience bounds how long a hub that hangs can freeze the user's shell.
const completionPatience = "5s"

// offer completes a word from what list returns. A shell has no place for an error, so that offers nothing.
func (e *env) offer(cmd *cobra.Command, taken []string, word string, list func(context.Context) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	*e.flags.Timeout = completionPatience
	choices, err := list(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool {
		return !strings.HasPrefix(choice, word) || slices.Contains(taken, choice) || printable(choice) != choice
	})
	slices.Sort(choices)
	return slices.Compact(choices), cobra.ShellCompDirectiveNoFileComp
}

// completeJobs offers TYPE/NAME, and a Job's bare name once a word has been begun.
func (e *env) completeJobs(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	return e.offer(cmd, args, word, func(ctx context.Context) (names []string, _ error) {
		f, err := e.finder()
		if err != nil {
			return nil, err
		}
		_, begun, _ := strings.Cut(word, "/")
		list, err := f.views.Jobs(ctx, f.namespace, views.Query{Search: begun})
		if err != nil {
			return nil, err
		}
		for _, job := range list.Items {
			// Some versions of kubectl's completion for bash expand what they are offered.
			if argumentFor(job) != targetOf(job).String() {
				continue
			}
			names = append(names, shortName(job))
			if bare, isJob := strings.CutPrefix(shortName(job), "job/"); isJob && word != "" {
				names = append(names, bare)
			}
		}
		return names, nil
	})
}

func (e *env) completeWorkers(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	return e.completeNames(kueueKind("MultiKueueCluster"))(cmd, args, word)
}

func (e *env) completeQueues(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	return e.offer(cmd, args, word, func(ctx context.Context) (names []string, _ error) {
		v, err := e.views()
		if err != nil {
			return nil, err
		}
		list, err := v.Queues(ctx)
		if err != nil {
			return nil, err
		}
		for _, q := range list.Items {
			names = append(names, q.Name)
		}
		return names, nil
	})
}

// completeNames offers the objects of a kind.
func (e *env) completeNames(kind schema.GroupVersionKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		return e.offer(cmd, args, word, func(ctx context.Context) (names []string, _ error) {
			f, err := e.finder()
			if err != nil {
				return nil, err
			}
			var list metav1.PartialObjectMetadataList
			list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
			err = f.client.List(ctx, &list, client.InNamespace(f.namespace))
			for _, object := range list.Items {
				names = append(names, object.Name)
			}
			return names, err
		})
	}
}

// completeFromPods offers something of each Pod of the job on the command line.
func (e *env) completeFromPods(of func(views.Pod) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		return e.offer(cmd, nil, word, func(ctx context.Context) (names []string, _ error) {
			f, err := e.finder()
			if err != nil || len(args) == 0 {
				return nil, err
			}
			job, _, err := f.find(ctx, args[0])
			if err != nil {
				return nil, err
			}
			why, err := f.views.Why(ctx, job.Namespace, job.Name)
			if err != nil {
				return nil, err
			}
			for _, pod := range why.Pods {
				names = append(names, of(pod)...)
			}
			return names, nil
		})
	}
}

// completeGlobalFlags completes the flags of kubectl that people type most.
func (e *env) completeGlobalFlags(root *cobra.Command) {
	completeFlag(root, "namespace", e.completeNames(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}))
	completeFlag(root, "context", func(cmd *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
		return e.offer(cmd, nil, word, func(context.Context) ([]string, error) {
			config, err := e.flags.ToRawKubeConfigLoader().RawConfig()
			return slices.Collect(maps.Keys(config.Contexts)), err
		})
	})
}

// onlyFirst completes a command that takes one argument.
func onlyFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, word)
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	// This fails only for a flag that the command does not have.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

func kueueKind(name string) schema.GroupVersionKind { return kueue.GroupVersion.WithKind(name) }
