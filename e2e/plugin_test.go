package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
	"github.com/regatta-fleet/regatta/internal/sandbox"
)

// TestPlugin runs each script in testdata/plugin in a scene of its own, on the fleet that has views.
// One with the line "# fleet: alone" has that fleet to itself.
//
// PATH has kubectl and the plugin. KUBECONFIG leads to the hub and the scene's namespace, $NS.
// $WORKER_1 and so on are the workers' kubeconfigs. Cluster-scoped names start with "$NS-".
func TestPlugin(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/plugin/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("Found no scripts: %v", err)
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			text, err := os.ReadFile(script)
			if err != nil {
				t.Fatal(err)
			}
			p := pluginScene{t: t}
			if slices.Contains(strings.Split(string(text), "\n"), "# fleet: alone") {
				p.Scene = harness.FullAlone(t, "")
				t.Cleanup(p.endMaintenance)
			} else {
				p.Scene = harness.Full(t)
			}
			testscript.RunT(inline{t}, testscript.Params{Files: []string{script}, Setup: p.setUp, Cmds: p.commands()})
		})
	}
}

// inline runs a script in the test that owns its scene, so that the scene's verbs can fail it.
type inline struct{ *testing.T }

func (inline) Parallel()                              {}
func (inline) Verbose() bool                          { return testing.Verbose() }
func (t inline) Run(_ string, run func(testscript.T)) { run(t) }

type pluginScene struct {
	*harness.Scene
	t *testing.T
}

func (p pluginScene) setUp(env *testscript.Env) error {
	bin, plugin := p.t.TempDir(), harness.Program(p.t, "kubectl-regatta")
	for name, target := range map[string]string{"kubectl": p.KubectlProgram(), "kubectl-regatta": plugin, "kubectl_complete-regatta": plugin} {
		if err := os.Symlink(target, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
	env.Setenv("HOME", p.t.TempDir())
	env.Setenv("NS", p.Namespace)
	for _, c := range p.Clusters() {
		config, err := clientcmd.LoadFromFile(c.Kubeconfig)
		if err != nil {
			return err
		}
		config.Contexts[config.CurrentContext].Namespace = p.Namespace
		path := filepath.Join(env.WorkDir, c.Name+".kubeconfig")
		if err := clientcmd.WriteToFile(*config, path); err != nil {
			return err
		}
		env.Setenv(strings.ToUpper(strings.ReplaceAll(c.Name, "-", "_")), path)
	}
	env.Setenv("KUBECONFIG", env.Getenv("HUB"))
	return nil
}

// endMaintenance keeps a script that failed half way from leaving the next test a fleet that runs nothing.
func (p pluginScene) endMaintenance() {
	unmark := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null,%q:null,%q:null,%q:null}}}`,
		regatta.PausedAnnotation, regatta.CordonAnnotation, regatta.DrainAnnotation, regatta.GoneAnnotation))
	marked := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: sandbox.Namespace}}}
	for _, worker := range p.Workers {
		marked = append(marked, &kueue.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: worker.Name}})
	}
	for _, object := range marked {
		if err := p.Hub.Client.Patch(context.Background(), object, unmark); client.IgnoreNotFound(err) != nil {
			p.t.Error(err)
		}
	}
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// commands are what scripts can say beside testscript's own. A program, as in "exec kubectl", needs exec.
func (p pluginScene) commands() map[string]scriptCommand {
	commands := map[string]scriptCommand{}
	for usage, run := range map[string]func(*testscript.TestScript, []string){
		// Creates the LocalQueue "main" on every cluster.
		"federate HUB-CPUS WORKER-CPUS": func(ts *testscript.TestScript, args []string) {
			p.Federate(scriptNumber(ts, args[0]), scriptNumber(ts, args[1]))
		},
		// Creates the WorkloadPriorityClass $NS-NAME on the hub.
		"class NAME VALUE": func(ts *testscript.TestScript, args []string) {
			p.Hub.PriorityClass(args[0], int32(scriptNumber(ts, args[1])))
		},
		"submit JOB [cpus=N|pods=N|queue=NAME|class=NAME|script=TEXT|slow-to-stop]...": p.submit,
		// Waits until the Job runs, and sets $WORKER to the name of its worker.
		"running JOB": func(ts *testscript.TestScript, args []string) { ts.Setenv("WORKER", p.Running(args[0]).Name) },
		"end JOB WORKER EXIT-CODE": func(ts *testscript.TestScript, args []string) {
			p.worker(ts, args[1]).End(args[0], scriptNumber(ts, args[2]))
		},
		"cut WORKER":  func(ts *testscript.TestScript, args []string) { p.worker(ts, args[0]).Cut() },
		"heal WORKER": func(ts *testscript.TestScript, args []string) { p.worker(ts, args[0]).Heal() },
		// Replaces the variables in a file.
		"expand FILE": func(ts *testscript.TestScript, args []string) {
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
		},
		// Runs a program until its output or its errors match, whatever its exit code.
		"eventually REGEXP PROGRAM [ARG]...": func(ts *testscript.TestScript, args []string) {
			want, err := regexp.Compile("(?m)" + args[0])
			ts.Check(err)
			harness.Eventually(p.t, fmt.Sprintf("%v prints %s", args[1:], args[0]), func() error {
				err := ts.Exec(args[1], args[2:]...)
				if got := ts.ReadFile("stdout") + ts.ReadFile("stderr"); !want.MatchString(got) {
					return fmt.Errorf("it printed %q (error: %v)", got, err) //nolint:errorlint // It may be nil.
				}
				return nil
			})
		},
	} {
		required, _, variadic := strings.Cut(usage, "[")
		words := strings.Fields(required)
		commands[words[0]] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) < len(words)-1 || !variadic && len(args) >= len(words) {
				ts.Fatalf("usage: %s", usage)
			}
			run(ts, args)
		}
	}
	return commands
}

func (p pluginScene) submit(ts *testscript.TestScript, args []string) {
	var options []harness.JobOption
	for _, arg := range args[1:] {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "cpus":
			options = append(options, harness.CPUs(scriptNumber(ts, value)))
		case "pods":
			options = append(options, harness.Pods(int32(scriptNumber(ts, value))))
		case "queue":
			options = append(options, harness.InQueue(value))
		case "class":
			options = append(options, harness.Priority(p.Scoped(value)))
		case "script":
			options = append(options, harness.Script(value))
		case "slow-to-stop":
			options = append(options, harness.SlowToStop)
		default:
			ts.Fatalf("submit has no option %q", key)
		}
	}
	p.Hub.Submit(args[0], options...)
}

func (p pluginScene) worker(ts *testscript.TestScript, name string) *harness.Cluster {
	i := slices.IndexFunc(p.Workers, func(c *harness.Cluster) bool { return c.Name == name })
	if i < 0 {
		ts.Fatalf("there is no worker %q", name)
	}
	return p.Workers[i]
}

func scriptNumber(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}
