"""What a running server says about itself: its pulse, its readiness, its metrics, and a stuck handler."""
