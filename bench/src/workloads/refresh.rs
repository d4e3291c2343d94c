//! How even the frames are while a long buff is refreshed again and again, which leaves outdated timers behind.

use std::time::Duration;

use statblock::EventKind;

use crate::data::{ARMOUR, ATTRIBUTES, BASE, FRAME, FRAMES_PER_SECOND};
use crate::scenes::ours::Ours;
use crate::workload::{OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "refresh",
    summary: "The worst frame over the median frame, while each entity refreshes a 60 s buff once a second",
    unit: "x",
    entities: 50_000,
    rounds: Rounds::ONCE,
    sides: &[Side::new::<Refresh>(OURS)],
};

const FRAMES: usize = 3 * 60 * FRAMES_PER_SECOND;
/// Each play has the same slow frames of the library's, and other slow frames of the machine's.
const PLAYS: usize = 5;
const DURATION: Duration = Duration::from_secs(60);
const BONUS: i32 = 5;

struct Refresh {
    entities: usize,
    /// In nanoseconds, for each frame, over all plays.
    least_times: Vec<f64>,
}

impl Refresh {
    fn play(&mut self) -> Result<()> {
        let rules = format!(
            r#"
            [effects.Guard]
            duration = {}
            stacking = "refresh"
            modifiers = [{{ attribute = "{}", add = {BONUS} }}]
            "#,
            DURATION.as_secs(),
            ATTRIBUTES[ARMOUR]
        );
        let mut scene = Ours::new(self.entities, 0.0, &rules)?;
        let guard = scene.world.rules().effect("Guard")?;
        // The first application allocates, and is no refresh.
        for &entity in &scene.handles {
            scene.world.apply(entity, guard)?;
        }
        scene.world.drain_events().for_each(drop);

        let mut expiries = 0;
        for (frame, least_time) in self.least_times.iter_mut().enumerate() {
            let time = time_per(1, || {
                for &entity in scene.handles.iter().skip(frame % FRAMES_PER_SECOND).step_by(FRAMES_PER_SECOND)
                {
                    scene.world.apply(entity, guard)?;
                }
                expiries += advance(&mut scene, FRAME);
                Ok(())
            })?;
            if time < *least_time {
                *least_time = time;
            }
        }
        check::count("expiries while refreshing", expiries, 0)?;
        check::attributes(&scene, |_, attribute| {
            f64::from(if attribute == ARMOUR { BASE + BONUS } else { BASE })
        })?;
        check::count("expiries afterwards", advance(&mut scene, DURATION), self.entities)
    }

    fn worst_and_median(&self) -> (f64, f64) {
        let mut times = self.least_times.clone();
        times.sort_by(f64::total_cmp);
        (times[FRAMES - 1], times[FRAMES / 2])
    }
}

/// Gives the number of expiries.
fn advance(scene: &mut Ours, span: Duration) -> usize {
    scene.world.advance(span);
    scene.world.drain_events().filter(|event| event.kind() == EventKind::StatusRemoved).count()
}

impl Trial for Refresh {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { entities, least_times: vec![f64::INFINITY; FRAMES] })
    }

    fn round(&mut self) -> Result<f64> {
        for _ in 0..PLAYS {
            self.play()?;
        }
        let (worst, median) = self.worst_and_median();
        Ok(worst / median)
    }

    /// Each play has checked itself, so this only prints the times behind the ratio.
    fn check(&self) -> Result<()> {
        let (worst, median) = self.worst_and_median();
        eprintln!("refresh: worst frame {:.1} us, median frame {:.1} us", worst / 1e3, median / 1e3);
        Ok(())
    }
}
