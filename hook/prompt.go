package hook

func (e *event) promptSubmit() (Reply, error) { return Reply{}, nil }
