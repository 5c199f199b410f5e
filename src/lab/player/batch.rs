//! Many searches on one thread, for a function that is far faster on a list of positions than on one.
//!
//! Each search runs in a coroutine, which stops whenever it needs a value. Once all have stopped, each function
//! is called with the positions that wait for it, and the searches go on. So a search is given what it would
//! have been given alone. Threads could do the same, but switching between them costs as much as a value does.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use anyhow::{Context, Result};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use shakmaty::Chess;

use super::function::Model;
use crate::support::pool::{STACK_BYTES, Worker};

struct Request {
    model: Arc<Model>,
    position: Chess,
}

/// It is resumed with the value that it asked for.
type Search = Coroutine<f64, Request, ()>;

thread_local! {
    /// What stops the coroutine that is running on this thread. It is `None` whenever none is.
    static RUNNING: Cell<Option<NonNull<Yielder<f64, Request>>>> = const { Cell::new(None) };
}

/// The value of one position: from a batch within [`interleave`], and otherwise at once.
pub(super) fn value(model: &Arc<Model>, position: &Chess) -> f64 {
    let Some(yielder) = RUNNING.take() else { return model.values(std::slice::from_ref(position))[0] };
    let request = Request { model: model.clone(), position: position.clone() };
    // SAFETY: it is the yielder of the coroutine that runs this code, and lasts as long as that does.
    let value = unsafe { yielder.as_ref() }.suspend(request);
    RUNNING.set(Some(yielder));
    value
}

/// Runs all the workers to their ends, in turns.
pub(super) fn interleave(workers: Vec<Worker<'_>>) -> Result<()> {
    // Each search with the value that it goes on with. The first is for no position.
    let mut ready: Vec<(Search, f64)> = Vec::new();
    for worker in workers {
        let stack = DefaultStack::new(STACK_BYTES).context("cannot reserve a search's stack")?;
        let run = move |yielder: &Yielder<f64, Request>, _| {
            RUNNING.set(Some(NonNull::from(yielder)));
            worker();
            RUNNING.set(None);
        };
        // SAFETY: what the worker borrows outlives this call, and the coroutine ends or is dropped within it.
        ready.push((unsafe { Coroutine::with_stack_unchecked(stack, run) }, 0.0));
    }
    while !ready.is_empty() {
        let mut waiting = Vec::with_capacity(ready.len());
        for (mut search, value) in ready.drain(..) {
            if let Some(request) = search.resume(value).as_yield() {
                waiting.push((search, request));
            }
        }
        while let Some((_, first)) = waiting.first() {
            let model = first.model.clone();
            let own = waiting.extract_if(.., |(_, request)| Arc::ptr_eq(&request.model, &model));
            let (searches, positions): (Vec<_>, Vec<_>) =
                own.map(|(search, it)| (search, it.position)).unzip();
            ready.extend(searches.into_iter().zip(model.values(&positions)));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use shakmaty::Position;

    use super::*;
    use crate::lab::player::function::Function;

    #[test]
    fn each_search_gets_its_own_value_and_a_batch_holds_all_that_are_left() {
        let sizes = Arc::new(Mutex::new(Vec::new()));
        let heard = sizes.clone();
        let function = Function::new(move |positions| {
            heard.lock().unwrap().push(positions.len());
            Ok(positions.iter().map(|position| position.board().occupied().0 as u32 as f64).collect())
        });
        let model = &Arc::new(Model::new(function, Some(3)));
        let ask = |times: usize| -> Worker {
            let position = Chess::default().play(Chess::default().legal_moves()[times]).unwrap();
            Box::new(move || {
                for _ in 0..times {
                    assert_eq!(value(model, &position), position.board().occupied().0 as u32 as f64);
                }
            })
        };
        interleave((1..=4).map(ask).collect()).unwrap();
        assert_eq!(*sizes.lock().unwrap(), [3, 1, 3, 2, 1]);
    }
}
