package hook

import "hookpin/policy"

// pinFacts returns how the called tool stands against its pin.
func (e *event) pinFacts() policy.PinFacts { return policy.PinFacts{} }
