//! Many searches at once, for a function that is far faster on a list of positions than on one.
//!
//! Each search has a thread, which takes a [`Seat`]. A search that needs a value leaves its position with the
//! [`Batcher`], and sleeps. Once all sleep, one more thread calls the functions and wakes them. So a search is
//! given what it would have been given alone, and no function is called by two threads.

use std::cell::RefCell;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use shakmaty::Chess;

use super::function::Model;
use crate::engine::search::search_thread;

thread_local! {
    /// Where this thread has its seat.
    static SEATED_AT: RefCell<Option<Arc<Shared>>> = const { RefCell::new(None) };
}

/// The value of one position: from a batch if this thread has a seat, and otherwise at once.
pub(super) fn value(model: &Arc<Model>, position: &Chess) -> f64 {
    SEATED_AT.with_borrow(|seat| match seat {
        Some(shared) => shared.ask(model, position),
        None => model.values(std::slice::from_ref(position))[0],
    })
}

struct Request {
    model: Arc<Model>,
    position: Chess,
}

#[derive(Default)]
struct State {
    seats: usize,
    requests: Vec<Request>,
    /// For the last round's requests. They stay until every seat has asked again or left, and so has read its own.
    answers: Vec<f64>,
    rounds: u64,
    is_closed: bool,
}

impl State {
    fn is_everyone_waiting(&self) -> bool {
        self.seats > 0 && self.requests.len() == self.seats
    }
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    asked: Condvar,
    answered: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask(&self, model: &Arc<Model>, position: &Chess) -> f64 {
        let mut state = self.lock();
        let place = state.requests.len();
        let round = state.rounds;
        state.requests.push(Request { model: model.clone(), position: position.clone() });
        if state.is_everyone_waiting() {
            self.asked.notify_one();
        }
        let state = self.answered.wait_while(state, |state| state.rounds == round);
        state.unwrap_or_else(PoisonError::into_inner).answers[place]
    }

    /// Answers round after round. The lock is held meanwhile, so that a newcomer joins the next round.
    fn serve(&self) {
        loop {
            let state =
                self.asked.wait_while(self.lock(), |state| !state.is_everyone_waiting() && !state.is_closed);
            let mut state = state.unwrap_or_else(PoisonError::into_inner);
            if state.is_closed {
                return;
            }
            state.answers = answer(mem::take(&mut state.requests));
            state.rounds += 1;
            drop(state);
            self.answered.notify_all();
        }
    }
}

/// Calls each model with all the positions that wait for it.
fn answer(requests: Vec<Request>) -> Vec<f64> {
    let mut answers = vec![0.0; requests.len()];
    let mut left: Vec<(usize, Request)> = requests.into_iter().enumerate().collect();
    while let Some((_, first)) = left.first() {
        let model = first.model.clone();
        let own = left.extract_if(.., |(_, request)| Arc::ptr_eq(&request.model, &model));
        let (places, positions): (Vec<_>, Vec<_>) = own.map(|(place, it)| (place, it.position)).unzip();
        // Were this thread to end, the searches would sleep for ever.
        let values = catch_unwind(AssertUnwindSafe(|| model.values(&positions))).unwrap_or_else(|_| {
            model.fail("its function panicked".into());
            Vec::new()
        });
        for (place, value) in places.into_iter().zip(values) {
            answers[place] = value;
        }
    }
    answers
}

/// Gathers the positions that threads wait for. It must outlive their seats.
pub(crate) struct Batcher {
    shared: Arc<Shared>,
    server: Option<JoinHandle<()>>,
}

impl Batcher {
    pub(crate) fn start() -> Result<Self> {
        let shared = Arc::new(Shared::default());
        let served = shared.clone();
        let server = search_thread().spawn(move || served.serve()).context("cannot start a thread")?;
        Ok(Self { shared, server: Some(server) })
    }

    /// From now on no batch goes without this thread, until the seat is dropped.
    pub(crate) fn seat(&self) -> Seat<'_> {
        self.shared.lock().seats += 1;
        SEATED_AT.set(Some(self.shared.clone()));
        Seat(&self.shared)
    }
}

impl Drop for Batcher {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.asked.notify_one();
        if let Some(server) = self.server.take() {
            let _ = server.join();
        }
    }
}

/// A thread's place in the batches. That thread must be the one to drop it.
pub(crate) struct Seat<'a>(&'a Shared);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        SEATED_AT.set(None);
        self.0.lock().seats -= 1;
        self.0.asked.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use shakmaty::Position;

    use super::*;
    use crate::lab::player::function::Function;

    #[test]
    fn each_thread_gets_its_own_value_and_a_batch_holds_all_who_are_left() {
        let sizes = Arc::new(Mutex::new(Vec::new()));
        let heard = sizes.clone();
        let function = Function::new(move |positions| {
            heard.lock().unwrap().push(positions.len());
            Ok(positions.iter().map(|position| position.board().occupied().0 as f64).collect())
        });
        let model = Arc::new(Model::new(function, Some(3)));
        let batcher = Batcher::start().unwrap();
        let seated = Barrier::new(4);
        let ask = |times: usize| {
            let _seat = batcher.seat();
            seated.wait();
            let position = Chess::default().play(Chess::default().legal_moves()[times]).unwrap();
            for _ in 0..times {
                assert_eq!(value(&model, &position), position.board().occupied().0 as f64);
            }
        };
        thread::scope(|scope| {
            for times in 1..=4 {
                scope.spawn(move || ask(times));
            }
        });
        assert_eq!(*sizes.lock().unwrap(), [3, 1, 3, 2, 1]);
    }
}
