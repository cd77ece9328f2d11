"""The service's Prometheus metrics. No label takes its value from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 2, 5, 15, 60)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "whyflag_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "whyflag_request_seconds",
            "The time from a request's headers to its reply.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.decisions = Counter("whyflag_decisions", "Posts judged.", ["label"], registry=registry)
        self.warnings = Counter(
            "whyflag_warnings", "Decisions that carry a warning.", ["warning"], registry=registry
        )
        self.unsupported = Counter(
            "whyflag_unsupported",
            "Perspective calls for an attribute or language that is not modelled.",
            ["kind"],
            registry=registry,
        )
        self.backlog = Gauge(
            "whyflag_backlog_bytes",
            "Text that waits or is being read.",
            ["lane"],
            registry=registry,
        )
        self.reloads = Counter(
            "whyflag_rule_reloads", "Edits of the rule files.", ["result"], registry=registry
        )
        self.stale = Gauge(
            "whyflag_rules_stale",
            "1 while a rule file cannot be loaded, and the old rules run.",
            registry=registry,
        )
        # An alert on an increase misses a series that is born at 1.
        for result in ("loaded", "failed"):
            self.reloads.labels(result)
