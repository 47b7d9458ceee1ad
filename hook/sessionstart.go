package hook

func (e *event) sessionStart() (Reply, error) { return Reply{}, nil }
