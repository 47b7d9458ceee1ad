package relay

import "os"

// Parent returns the client that started this process. Windows has no signals
// to pass on: whatever ends the relay ends the server's job too.
func Parent() Client { return Client{In: os.Stdin, Out: os.Stdout, Err: os.Stderr} }
