// Command mcptest is the scriptable MCP server of the tests; see [mcptest.Main].
package main

import "hookpin/internal/mcp/mcptest"

func main() { mcptest.Main() }
