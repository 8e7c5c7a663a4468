//! Asks the source for a shot, waits a while for it, and makes it a scene.

use std::sync::{MutexGuard, PoisonError};
use std::time::Instant;

use panecam_base::{Result, lock};
use panecam_pixel::{Area, Bitmap, Card, Fit, Margins, Picture, Size};

use super::Feed;
use super::face::ASKING_LASTS;
use super::state::{State, Still};
use super::view::{Progress, Step};
use crate::compose::{Composed, Compositor, Recipe};
use crate::face::Portrait;
use crate::history::{History, Kind};
use crate::{Reason, Scene, Showing, Stance};

pub(crate) enum Answer {
    Scene(Box<Scene>),
    /// The source is still capturing. A sample of this series may be repeated meanwhile.
    Late {
        series: u64,
        progress: Progress,
    },
}

/// What a shot is waited for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Of this size. Only an output has the webcam opened.
    Output(Size),
    /// What outputs would get.
    Glance,
    /// It is needed even while it is hidden.
    Source,
}

/// A scene that has yet to be composed, which happens outside the feed's lock.
struct Draft {
    recipe: Recipe,
    picture: Picture,
    viewport: Option<Area>,
    showing: Showing,
    history: History,
}

impl Feed {
    /// The source captures at most once for each frame, however many outputs ask.
    /// An output that was answered late passes that answer's progress as `missed`, and so gets the
    /// shot that has come since. Otherwise a slow source's shots could all be replaced unseen.
    pub(crate) fn scene_at(
        &self,
        frame: u64,
        output: Size,
        missed: Option<Progress>,
        deadline: Instant,
    ) -> Result<Answer> {
        let state = self.await_shot(frame, missed, deadline, Purpose::Output(output));
        self.answer(state, Some(frame))
    }

    /// For previews, which must not take frames from outputs that are not live. One that viewers
    /// get has the size of an `output`.
    pub(crate) fn scene_now(&self, deadline: Instant, output: Option<Size>) -> Result<Answer> {
        let purpose = output.map_or(Purpose::Glance, Purpose::Output);
        self.answer(self.await_current_shot(deadline, purpose), None)
    }

    /// All of the source, with nothing hidden, whatever the outputs show. It comes with the view
    /// that it is of, and how that stood.
    pub(crate) fn whole_source(
        &self,
        deadline: Instant,
        compositor: &mut Compositor,
    ) -> Result<Option<(Scene, (usize, Stance))>> {
        let state = self.await_current_shot(deadline, Purpose::Source);
        let Some(shot) = &state.source().shot else { return Ok(None) };
        let origin = (state.shown, shot.stance);
        let look = state.look();
        let draft = Draft {
            recipe: Recipe::new(shot, [], look.picture.background)
                .with_popups(look.popups, Margins::default()),
            // Stretched, so that rounding leaves no bar.
            picture: Picture { fit: Fit::Stretch, ..Picture::default() },
            viewport: None,
            showing: Showing::Live,
            history: state.uncropped_history.in_series_of(&state.history),
        };
        drop(state);
        let scene = self.finish(draft, |draft| compositor.compose(&draft.recipe, &draft.history));
        Ok(Some((scene?, origin)))
    }

    /// For a feed that is not live: captures this frame, or tells that the source has no more.
    pub(crate) fn advance(&self, frame: u64) -> Result<bool> {
        let state = self.await_shot(frame, None, Instant::now(), Purpose::Source);
        state.source().end.clone().map_or(Ok(true), |end| end.map(|()| false))
    }

    pub(crate) fn placeholder(&self) -> Scene {
        let state = lock(&self.state);
        let own = state.placeholder.clone();
        let picture = Card::picture(&state.look().picture);
        let history = History::new(Kind::Placeholder, state.history.stamp().series);
        drop(state);
        let card = || Composed::placeholder(Bitmap::from(Card::no_signal()));
        Scene {
            composed: own.unwrap_or_else(|| self.card.get_or_init(card).clone()),
            picture,
            viewport: None,
            showing: Showing::Placeholder(self.gate.reason().unwrap_or(Reason::NoSignal)),
            history,
            face: None,
        }
    }

    pub(super) fn await_current_shot(
        &self,
        deadline: Instant,
        purpose: Purpose,
    ) -> MutexGuard<'_, State> {
        if self.is_live {
            self.await_shot(self.clock().frame_at(Instant::now()), None, deadline, purpose)
        } else {
            lock(&self.state)
        }
    }

    /// A feed that is not live has no deadline: its source gives up when the session stops.
    fn await_shot(
        &self,
        frame: u64,
        missed: Option<Progress>,
        deadline: Instant,
        purpose: Purpose,
    ) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        let asked_after = missed.unwrap_or(state.source().progress());
        let even_if_hidden = purpose == Purpose::Source;
        loop {
            if let Purpose::Output(size) = purpose {
                self.ask_for_face(&mut state, size);
            }
            let is_needed = even_if_hidden || self.gate.is_open() && state.still.is_none();
            let is_face_alone = !even_if_hidden && state.face.hides_window();
            let is_face_starting = state.face.is_starting();
            let source = state.source_mut();
            let has_come = source.captured_for.is_some_and(|captured| match self.is_live {
                // Any capture that has ended since the asking will do: a slow one is for an old frame.
                true => captured >= frame || source.progress() != asked_after,
                // The source goes back for an output that is behind the others.
                false => captured == frame,
            });
            let is_ready = has_come && !matches!(source.step, Step::Capturing { .. });
            let is_ready = match is_face_alone {
                true => !is_face_starting,
                false => is_ready || source.end.is_some() || source.is_in_lull(),
            };
            if is_ready || !is_needed {
                return state;
            }
            if source.step == Step::Idle && !is_face_alone {
                source.step = Step::Asked { frame };
                self.asked.notify_all();
            }
            // It wakes in time to ask for the face again.
            let pause = match deadline.checked_duration_since(Instant::now()) {
                _ if !self.is_live => ASKING_LASTS / 2,
                Some(left) => left.min(ASKING_LASTS / 2),
                None => return state,
            };
            state =
                self.answered.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// With no frame, it is for the present one.
    fn answer(&self, mut state: MutexGuard<'_, State>, frame: Option<u64>) -> Result<Answer> {
        let (now, shown) = (state.seconds_at(frame), state.shown);
        let viewport = state.views[shown].director(now).and_then(|it| it.viewport(now));
        let State { views, history, .. } = &*state;
        let look = state.look();
        let background = look.picture.background;
        let series = history.stamp().series;
        let (face, showing) = match &state.still {
            _ if !self.gate.is_open() => (None, Showing::Live),
            Some(still) => (still.face.clone(), Showing::Frozen),
            None => (state.face.portrait(), Showing::Live),
        };
        let face = face.map(|face| Portrait { mirror: look.picture.mirror, ..face });
        let draft = match (&state.still, state.showable_shot()) {
            _ if !self.gate.is_open() => None,
            (Some(Still { shot: None, .. }), _) => None,
            (Some(still @ Still { shot: Some(shot), .. }), _) => {
                let later_masks = still.view.iter().flat_map(|&view| &views[view].look.masks);
                let masks = still.masks.iter().chain(later_masks);
                let has_popups = still.view.map_or(look, |view| &views[view].look).popups;
                Some(Draft {
                    recipe: Recipe::new(shot, masks, background)
                        .with_popups(has_popups, still.crop),
                    picture: Picture { crop: still.crop, ..look.picture },
                    viewport: still.viewport,
                    showing: Showing::Frozen,
                    history: History::new(Kind::Still, series),
                })
            }
            (None, Some(shot)) => Some(Draft {
                recipe: Recipe::new(shot, look.masks_for(shot.stance), background)
                    .with_popups(look.popups, look.crop_for(shot.stance)),
                picture: Picture { crop: look.crop_for(shot.stance), ..look.picture },
                viewport,
                showing: Showing::Live,
                history: history.clone(),
            }),
            (None, None) if state.source().step != Step::Idle && !state.face.hides_window() => {
                return Ok(Answer::Late { series, progress: state.source().progress() });
            }
            (None, None) => None,
        };
        drop(state);
        let compose = |draft: &Draft| lock(&self.compositor).compose(&draft.recipe, &draft.history);
        let scene = draft.map_or_else(|| Ok(self.placeholder()), |it| self.finish(it, compose))?;
        Ok(Answer::Scene(Box::new(scene.with_face(face, showing))))
    }

    /// A shot on a GPU that has been lost gives the placeholder.
    fn finish(
        &self,
        draft: Draft,
        compose: impl FnOnce(&Draft) -> Result<Composed>,
    ) -> Result<Scene> {
        let composed = draft.recipe.as_it_is().map(Ok).unwrap_or_else(|| {
            let _converting = self.begin_converting();
            compose(&draft)
        });
        if draft.recipe.is_lost() {
            return Ok(self.placeholder());
        }
        let Draft { picture, viewport, showing, history, .. } = draft;
        Ok(Scene { composed: composed?, picture, viewport, showing, history, face: None })
    }
}
