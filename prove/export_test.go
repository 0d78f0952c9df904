package prove

// WithOpening returns options whose opening ends after some visits, so that even a small search
// reaches the threads, the shards and the checkpoint.
func WithOpening(options Options, visits int) *Options {
	options.opening = visits
	return &options
}
