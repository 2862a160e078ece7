package race

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	regatta "github.com/regatta-fleet/regatta/api/regatta/v1alpha1"
	"github.com/regatta-fleet/regatta/hub/internal/placement"
	"github.com/regatta-fleet/regatta/internal/workload"
)

// Account is what dispatch can tell of a job that has no worker.
type Account struct {
	// Check names its MultiKueue check, and Racing says that only this one is left to pass.
	Check          string
	Racing, Paused bool
	Verdicts       []Verdict
}

// Verdict says why one worker has not admitted a job.
type Verdict struct {
	Worker string
	// Why completes the sentence "On worker W, ...".
	Why string
	// Fix is empty if waiting is enough.
	Fix string
	// ByChoice says that the job's own annotations, or a cordon, rule the worker out.
	ByChoice bool
}

// Explain gives each worker's verdict, by the rules that [Consult] goes by. It enters nothing in the ledger.
func Explain(ledger *placement.Ledger, key types.NamespacedName, world *World) Account {
	account := Account{Check: world.Check, Racing: Racing(world.Workload, world.Check), Paused: world.Hub.Paused}
	// A job that no worker could take has given its quota back, but its demand is remembered.
	demand := world.Memory.demand
	if account.Racing {
		demand = Demand(ledger, world)
	} else if demand == nil || workload.IsReserved(world.Workload) {
		return account
	}
	survey(ledger, key, world, demand)
	d := newDecision(*world)
	placed := d.rules.Place(d.candidates(), ledger.Share(key), d.Now)
	for _, s := range d.sites {
		refusal := placed.PassedOver(s.Name)
		if s.Member && (account.Racing || refusal.Outlook != placement.InTime || s.Contact != Connected) {
			account.Verdicts = append(account.Verdicts, Verdict{s.Name, d.detail(s, refusal), d.remedy(s, refusal), d.rules.Forbid(s.Name, s.Profile).Why != ""})
		}
	}
	return account
}

// detail is the verdict with the worker's own figures, which the stored one leaves out.
func (d *decision) detail(s *site, refusal placement.Refusal) string {
	why := cmp.Or(refusal.Why, d.verdict(s))
	switch entry := d.entry(s); {
	case refusal.Why == "" && answered(entry) && !workload.IsReserved(entry) && !d.neverFits(s):
		return why + ": " + clip(workload.Condition(entry, kueue.WorkloadQuotaReserved).Message)
	case refusal.Outlook == placement.InTime && s.Contact == Connected && s.Prospect.Room == placement.Full:
		return why + ": its queue there is full"
	}
	return why
}

func (d *decision) remedy(s *site, refusal placement.Refusal) string {
	switch {
	case d.rules.SelectorError != nil, d.rules.Selector != nil && !d.rules.Selector.Matches(s.Labels):
		return fmt.Sprintf("Change the annotation %s, or label a worker: kubectl get multikueueclusters --show-labels", regatta.ClusterSelectorAnnotation)
	case s.Cordoned:
		return "Wait until the cordon ends, or end it: kubectl regatta uncordon " + s.Name
	case d.rules.Forbid(s.Name, s.Profile).Why != "":
		return fmt.Sprintf("To let it move, annotate it with %s=%s", regatta.LastWorkerAnnotation, regatta.LastWorkerPrefer)
	case s.Contact == Unregistered:
		return "Join that worker, or take it out of the MultiKueueConfig."
	case s.Contact == Connecting:
		return ""
	case s.Contact != Connected && !s.LacksKind:
		return "Mend the connection; kubectl regatta clusters -o wide says what is wrong with it."
	case s.Bar.ForGood:
		return "Ask for less, or raise the slice's quota on a worker."
	case refusal.Outlook == placement.OnResumption:
		return "Resume the queue on the worker."
	case refusal.Outlook == placement.OnChange, d.neverFits(s):
		return "Give a worker what it lacks, or change the job; kubectl regatta doctor compares the workers with the hub."
	}
	return ""
}
