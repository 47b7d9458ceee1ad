package main

import (
	"runtime"
	"runtime/debug"
)

// This file fits Go's runtime to a process that lives for a few milliseconds. It changes no answer.

// growStack gives the goroutine the stack that a usual call needs, while there is little on it to move.
// Go would get there in steps, each of which looks every frame up in the binary's tables.
// This saves a Bash call 30 of 600 page faults.
//
//go:noinline
func growStack(touch bool) {
	if touch { // never: it is the size of this function's frame that counts
		var room [40 << 10]byte
		runtime.KeepAlive(&room)
	}
}

// delayFirstCollection lets the heap reach 16 MB, in place of 4, before garbage is first collected.
// With 1,000 rules that saves a fifth of the processor's time. After it the usual pace holds, for large inputs.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
