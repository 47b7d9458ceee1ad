package main

import "hookpin/internal/mcptest"

func init() { programs["mcptest"] = mcptest.Main }
