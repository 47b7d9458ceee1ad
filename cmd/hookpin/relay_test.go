package main

import "hookpin/internal/mcp/mcptest"

func init() { programs["mcptest"] = mcptest.Main }
