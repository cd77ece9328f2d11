"""The HTTP service. `app.create_app` builds it, and `running.serve` runs it."""
