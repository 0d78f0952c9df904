package prove

// ByDuals returns options that choose the strategy of duals, which only large models get otherwise.
func ByDuals(options Options) Options {
	options.strategy = byDuals
	return options
}

// WithOpening returns options whose opening ends after some visits, so that even a small search
// reaches the threads, the shards and the checkpoint.
func WithOpening(options Options, visits int) *Options {
	options.opening = visits
	return &options
}
