//! Runs contenders in turns, and reports their times.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::json;

pub const OURS: &str = "scenedb";

const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 400;
const BUDGET: Duration = Duration::from_millis(1500);

/// One round: it sets up, times its work with the stopwatch, and returns a digest of the result.
pub type Round<'a> = Box<dyn FnMut(&mut Stopwatch) -> u64 + 'a>;

/// A library, and one way to do the job with it. A library counts with its fastest way.
pub type Contender<'a> = (&'static str, Round<'a>);

#[derive(Default)]
pub struct Stopwatch(Duration);

impl Stopwatch {
    #[inline(never)]
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(work());
        self.0 += start.elapsed();
        result
    }

    pub fn elapsed(&self) -> Duration {
        self.0
    }
}

pub struct Report {
    filter: String,
    json: bool,
    rows: Vec<serde_json::Value>,
    ratios: Vec<f64>,
}

impl Report {
    pub fn new(filter: String, json: bool) -> Self {
        Self { filter, json, rows: Vec::new(), ratios: Vec::new() }
    }

    pub fn wants(&self, case: &str) -> bool {
        case.contains(&self.filter)
    }

    /// Reports each library's least time in nanoseconds, divided by `size`.
    pub fn race<'a>(
        &mut self,
        case: &str,
        size: usize,
        unit: &str,
        contenders: impl FnOnce() -> Vec<Contender<'a>>,
    ) {
        self.race_per(case, size, (size as f64, unit), contenders);
    }

    /// Like [`Self::race`], with the number of nanoseconds that a round takes for each `unit`.
    pub fn race_per<'a>(
        &mut self,
        case: &str,
        size: usize,
        (per, unit): (f64, &str),
        contenders: impl FnOnce() -> Vec<Contender<'a>>,
    ) {
        if !self.wants(case) {
            return;
        }
        let (mut contenders, mut best) = (contenders(), Vec::<(&str, f64)>::new());
        let start = Instant::now();
        for _ in (0..MAX_ROUNDS).take_while(|&round| round < MIN_ROUNDS || start.elapsed() < BUDGET)
        {
            let mut expected = None;
            for (name, round) in &mut contenders {
                let mut stopwatch = Stopwatch::default();
                let digest = round(&mut stopwatch);
                assert_eq!(*expected.get_or_insert(digest), digest, "{name} disagrees in `{case}`");
                let time = stopwatch.0.as_nanos() as f64 / per;
                match best.iter_mut().find(|(known, _)| known == name) {
                    Some((_, least)) => *least = least.min(time),
                    None => best.push((name, time)),
                }
            }
        }
        self.row(case, size, unit, &best, "");
    }

    /// `times` has ours and at least one peer's.
    pub fn row(
        &mut self,
        case: &str,
        size: usize,
        unit: &str,
        times: &[(&str, f64)],
        remark: &str,
    ) {
        let (_, ours) = times.iter().find(|(name, _)| *name == OURS).expect("our time");
        let peers = times.iter().filter(|(name, _)| *name != OURS);
        let (peer_name, peer) = peers.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a peer's time");
        self.rows.push(json!({ "case": case, "size": size, "unit": unit, "ours": ours, "peer": peer, "peer_name": peer_name }));
        self.ratios.push(peer / ours);
        let times: String =
            times.iter().map(|(name, time)| format!("  {name} {time:<9.3}")).collect();
        self.say(
            format!("{case:<38}{size:>9} {:>7.2}x  {unit}{times}{remark}", peer / ours).trim_end(),
        );
    }

    /// Sums up the rows since the last summary.
    pub fn summarize(&mut self) {
        let ratios = std::mem::take(&mut self.ratios);
        if ratios.len() > 1 {
            let mean =
                (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
            let worst = ratios.iter().copied().fold(f64::INFINITY, f64::min);
            self.say(&format!(
                "against the best peer of each row: geometric mean {mean:.2}x, worst {worst:.2}x\n"
            ));
        }
    }

    pub fn finish(mut self) {
        self.summarize();
        if self.json {
            println!("{}", json!(self.rows));
        }
    }

    pub fn say(&self, line: &str) {
        if self.json { eprintln!("{line}") } else { println!("{line}") }
    }
}
