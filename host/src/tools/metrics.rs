//! Counting and timing tool calls, for Prometheus.

use std::sync::OnceLock;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Error;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

static METRICS: OnceLock<Metrics> = OnceLock::new();

/// Labels hold only tool names and error codes, so that the metrics reveal no room or agent.
type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    calls: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    open_waits: Gauge,
}

/// Until this is called, nothing is counted.
pub fn start() -> &'static Metrics {
    METRICS.get_or_init(|| {
        let calls = Family::<Labels, Counter>::default();
        let errors = Family::<Labels, Counter>::default();
        let open_waits: Gauge = Gauge::default();
        let durations: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 2.0, 18)));
        let mut registry = Registry::with_prefix("agent_rooms");
        registry.register("calls", "Tool calls that have begun", calls.clone());
        registry.register("errors", "Tool calls that have failed", errors.clone());
        registry.register("call_duration_seconds", "How long tool calls took, waiting included", durations.clone());
        registry.register("open_waits", "Calls that are waiting for a message, a task or a claim", open_waits.clone());
        Metrics { registry, calls, errors, durations, open_waits }
    })
}

impl Metrics {
    pub fn report(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string does not fail");
        text
    }
}

/// Counts one call, and records its duration when dropped.
pub struct Timing {
    metrics: &'static Metrics,
    labels: Labels,
    started: Instant,
}

impl Timing {
    pub fn begin(tool: &str) -> Option<Self> {
        let metrics = METRICS.get()?;
        let labels = vec![("tool", tool.into())];
        metrics.calls.get_or_create(&labels).inc();
        Some(Self { metrics, labels, started: Instant::now() })
    }

    pub fn fail(&self, error: &Error) {
        let mut labels = self.labels.clone();
        labels.push(("code", error.code.clone()));
        self.metrics.errors.get_or_create(&labels).inc();
    }
}

impl Drop for Timing {
    fn drop(&mut self) {
        self.metrics.durations.get_or_create(&self.labels).observe(self.started.elapsed().as_secs_f64());
    }
}

/// Counts in the gauge of open waits until it is dropped.
pub struct CountedWait(&'static Gauge);

impl CountedWait {
    pub fn begin() -> Option<Self> {
        let open = &METRICS.get()?.open_waits;
        open.inc();
        Some(Self(open))
    }
}

impl Drop for CountedWait {
    fn drop(&mut self) {
        self.0.dec();
    }
}
