package policyfile

import (
	"cmp"
	"slices"

	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A slot is one of the policy files: that of each scope, in order, and then the local one.
type slot int

const (
	organisationSlot slot = iota
	userSlot
	jobSlot
	projectSlot
	localSlot
	slotCount
)

func (s slot) String() string {
	return [...]string{"organisation", "user", "job", "project", "local"}[s]
}

func slotOf(scope policy.Scope) slot { return slot(scope - policy.Organisation) }

// A set is what was found in each slot.
type set struct {
	machine  *machine.Machine // with the root that goes with the project's policy
	readings [slotCount]reading
}

// readSet has load read each slot in turn.
func readSet(m *machine.Machine, load func(source) reading) set {
	all := set{machine: m}
	for scope := policy.Organisation; scope <= policy.Project; scope++ {
		if scope != policy.Job || m.RunDir != "" {
			all.readings[slotOf(scope)] = load(newSource(m, scope))
		}
	}
	project := all.readings[projectSlot]
	if project.restoredRoot != "" {
		all.machine = m.WithRoot(project.restoredRoot)
	}
	// A run is the same for everyone who starts it, so it has no local policy.
	if m.RunDir == "" {
		all.readings[localSlot] = load(newLocalSource(all.machine, project.policy))
	}
	return all
}

// layers puts the policies in their places.
func (all set) layers() (layers policy.Layers) {
	add := func(scope policy.Scope, r reading) {
		if !r.missing() {
			layer := policy.Layer{Scope: scope, Path: r.path, Included: r.included, Policy: r.policy, Err: r.err}
			layers = append(layers, layer)
		}
	}
	add(policy.Organisation, all.readings[organisationSlot])
	add(policy.User, all.userReading())
	add(policy.Job, all.readings[jobSlot])

	project, local := all.readings[projectSlot], all.readings[localSlot]
	switch {
	case project.err != nil || local.missing():
		add(policy.Project, project)
	case local.err != nil:
		// The project's rules still hold while the local policy is repaired.
		add(policy.Project, project)
		add(policy.Project, local)
	default:
		project.policy = local.policy // which has the project's in it
		project.included = slices.Concat(project.included, local.included)
		project.path = cmp.Or(project.path, local.path)
		add(policy.Project, project)
	}
	return layers
}

// userReading returns the user's policy, or the default one where that stands in for it.
func (all set) userReading() reading {
	found := all.readings[userSlot]
	if found.missing() && all.machine.UserLayer {
		found.path = Path(all.machine, policy.User)
		found.policy, found.err = policy.Parse("the default user policy", policy.DefaultUser, nil)
	}
	return found
}
