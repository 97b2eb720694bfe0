"""What a running server says about itself: its sampler, its readiness, its metrics, and a stuck handler."""
