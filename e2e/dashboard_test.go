//go:build extended

package e2e

import (
	"fmt"
	"net/url"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	kueue "github.com/regatta-fleet/regatta/api/kueue/v1beta2"
	"github.com/regatta-fleet/regatta/e2e/internal/browser"
	"github.com/regatta-fleet/regatta/e2e/internal/harness"
)

// markup would add elements to a page that took it for HTML.
const markup = `"><img class="injected" src="x" onerror="document.title=1"><b class="injected">bold</b>`

func TestExtendedDashboardFollowsAndSteersAJob(t *testing.T) {
	s := harness.Full(t)
	s.Federate(3, 4, harness.Cohort(s.Scoped("lab")))
	usual, urgent := s.Hub.PriorityClass("usual", 1), s.Hub.PriorityClass("urgent", 700)
	root, _ := localDashboard(t, s)
	tab := browser.Open(t, root+"jobs?namespace="+s.Namespace)
	tab.Sees("[data-state=empty]", "No jobs in "+s.Namespace)

	s.Hub.Submit("train", harness.CPUs(2), harness.Priority(usual), harness.Annotation("note", markup), func(job *batchv1.Job) {
		command := job.Spec.Template.Spec.Containers[0].Command
		command[2] = "echo '" + markup + "'; " + command[2]
	})
	worker := s.Running("train")
	tab.Sees("tbody tr", "Running")
	tab.Press("1")
	tab.Sees("tr[data-key="+worker.Name+"]", "Healthy")
	tab.Sees("tr[data-key="+worker.Name+"]", "2 / 4")
	tab.Press("2")
	cohort, queue := "tr[data-key="+s.Scoped("lab")+"]", "tr[data-key="+s.Scoped(harness.MainQueue)+"]"
	tab.Sees(cohort+" + "+queue, "2 / 3")
	tab.Activate(cohort + " button")
	tab.Counts(queue, 0)

	tab.Go(root + "jobs?namespace=" + s.Namespace)
	tab.Activate("tbody a")
	tab.Sees(".entries", "Started on "+worker.Name)
	for _, part := range []string{"#tab-yaml", "#tab-logs"} {
		tab.Activate(part)
		tab.Sees(part+"[aria-current]", "")
		tab.Sees("pre", `<b class="injected">bold</b>`)
		tab.Counts(".injected", 0)
	}

	tab.Activate("#tab-overview")
	tab.Activate("#reprioritize")
	tab.Press("no-such-class\r")
	tab.Sees("dialog [role=alert]", "no WorkloadPriorityClass")
	tab.Press("\x1b")
	tab.Counts("dialog", 0)
	tab.Activate("#reprioritize")
	tab.Press(urgent + "\r")
	tab.Sees("dd[data-key=Priority]", "700")

	// A second Enter lands on the way back.
	tab.Activate("#cancel")
	tab.Sees("dialog", "Cancel Job "+s.Namespace+"/train?")
	tab.Press("\r")
	tab.Counts("dialog", 0)

	tab.Activate("#preempt")
	tab.Activate("#confirm")
	tab.Counts("table[aria-label=Runs] tbody tr", 2)
	s.Running("train")
	tab.Activate("#cancel")
	tab.Activate("#confirm")
	harness.AwaitGone[batchv1.Job](s.Hub, "train")

	tab.Sees("main", "objects are gone")
	tab.Sees(".title", "Cancelled")
	tab.Counts(".actions", 0)
	tab.Activate("#tab-logs")
	tab.Sees(".toolbar", "as the history kept them")
	tab.Sees("pre", markup)
	tab.Counts(".injected", 0)
}

func TestExtendedDashboardSaysWhyAJobWaits(t *testing.T) {
	s := harness.Full(t)
	check := s.Hub.ManualCheck("approval")
	s.Hub.Queue(harness.MainQueue, 1, harness.Checks(check))
	s.Hub.Ask("checked", 1)
	s.Hub.Answer("checked", check, kueue.CheckStatePending, func(state *kueue.AdmissionCheckState) { state.Message = markup })
	root, server := localDashboard(t, s)
	tab := browser.Open(t, root+"job?name=checked&namespace="+s.Namespace)
	tab.Sees("[data-key='Why it waits']", markup)
	tab.Counts(".injected", 0)
	tab.Activate("#reprioritize")
	tab.Press("-25\r")
	tab.Sees("dd[data-key=Priority]", "-25")

	tab.Go(root + "jobs?search=" + url.QueryEscape(markup))
	tab.Sees("[data-state=empty]", "No jobs match")
	tab.Go(root + "jobs?sort=" + url.QueryEscape(markup))
	tab.Sees("[data-state=error]", "cannot be sorted by")
	tab.Counts(".injected", 0)
	tab.Go(root + "job?name=absent&namespace=" + s.Namespace)
	tab.Sees("[data-state=empty]", "no such job")

	tab.Go(root + "jobs?namespace=" + s.Namespace)
	tab.Sees("tbody", "checked")
	server.stop()
	tab.Sees(".notice", "This is out of date")
	tab.Sees("tbody", "checked")
	tab.Press("1")
	tab.Sees("[data-state=error]", "does not answer")
}

func TestExtendedDashboardListsManyJobs(t *testing.T) {
	s := harness.Full(t)
	s.Hub.Queue(harness.MainQueue, 1)
	s.Hub.Queue("side", 1)
	s.Hub.Ask("small", 1, harness.ForQueue("side"))
	for i := range 54 {
		s.Hub.Ask(fmt.Sprintf("big-%02d", i), 2)
	}
	root, _ := localDashboard(t, s)
	tab := browser.Open(t, root+"jobs?namespace="+s.Namespace)
	tab.Sees(".pager", "1–50 of 55")
	tab.Activate("#sort-name")
	tab.Sees("tbody tr", "big-00")

	// An update that adds a row above it leaves the focused row focused, and where it was on the screen.
	tab.Focus("tbody tr:nth-child(40) a")
	tab.Press("j")
	tab.Await("document.activeElement.innerText === 'big-40' && scrollY > 0")
	tab.Await("window.before = {link: document.activeElement, top: document.activeElement.getBoundingClientRect().top}")
	s.Hub.Ask("aaa", 2)
	tab.Sees("tbody tr", "aaa")
	tab.Await("document.activeElement === before.link && Math.abs(before.link.getBoundingClientRect().top - before.top) < 2")

	tab.Activate("#page-next")
	tab.Sees(".pager", "51–56 of 56")
	tab.Sees("tbody tr", "big-49")
	// Unlike a keyboard, chromedp types a key that the page has taken for a shortcut.
	tab.Press("/\bbig-1")
	tab.Sees(".pager", "1–10 of 10")
	tab.Await("(location.reload(), window.before)")
	tab.Await("!window.before && document.getElementById('filter-search')?.value === 'big-1'")
	tab.Sees(".pager", "1–10 of 10")

	tab.Activate(".chips a")
	tab.Activate(".chip[data-key=Running]")
	tab.Sees(".pager", "1–1 of 1")
	tab.Sees("tbody", "small")
	tab.Back()
	tab.Sees(".pager", "1–50 of 56")

	tab.Focus("#group-by")
	tab.Press("q")
	tab.Await("document.querySelector('tr[data-key=main]')?.innerText.trim().split(/\\s+/).join() === 'main,55,55,0,0,0,0,0,0,0'")
	tab.Activate("tr[data-key=side] a")
	tab.Sees(".pager", "1–1 of 1")

	tab.Focus("select[aria-label=Theme]")
	tab.Press("d")
	tab.Await("getComputedStyle(document.documentElement).backgroundColor === 'rgb(16, 19, 24)'")
}
