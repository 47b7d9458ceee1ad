package hook

func (e *event) noteRegistrations() {}

func (e *event) configChange() (Reply, error) { return Reply{}, nil }
