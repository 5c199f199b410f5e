//! The board in the browser. The page keeps the game and sends it with each request; this side
//! knows the rules and the players, and remembers nothing.

mod annotations;
mod describe;
mod game;
mod http;
mod lens;
mod pgn;
mod players;
mod think;
mod tree;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use crate::experiment::page;
use http::{Connection, HttpError, RequestHead};

pub(crate) use players::PlayerList;

const MAX_CONNECTIONS: usize = 256;
const MAX_SEARCHES: usize = 4;
const JSON: &str = "application/json";
const FILES: &[(&str, &str)] = &[
    ("/theme.css", page::THEME),
    ("/play.css", include_str!("page/play.css")),
    ("/board.css", include_str!("page/board.css")),
    ("/api.js", include_str!("page/api.js")),
    ("/app.js", include_str!("page/app.js")),
    ("/board.js", include_str!("page/board.js")),
    ("/dom.js", include_str!("page/dom.js")),
    ("/engine.js", include_str!("page/engine.js")),
    ("/files.js", include_str!("page/files.js")),
    ("/formats.js", include_str!("page/formats.js")),
    ("/game.js", include_str!("page/game.js")),
    ("/keys.js", include_str!("page/keys.js")),
    ("/lens.js", include_str!("page/lens.js")),
    ("/moves.js", include_str!("page/moves.js")),
    ("/notice.js", include_str!("page/notice.js")),
    ("/pgn.js", include_str!("page/pgn.js")),
    ("/players.js", include_str!("page/players.js")),
    ("/ranking.js", include_str!("page/ranking.js")),
    ("/seating.js", include_str!("page/seating.js")),
    ("/seats.js", include_str!("page/seats.js")),
    ("/state.js", include_str!("page/state.js")),
    ("/storage.js", include_str!("page/storage.js")),
    ("/view.js", include_str!("page/view.js")),
];

/// A server that has its port, on 127.0.0.1.
pub(crate) struct Server {
    listener: TcpListener,
    port: u16,
    players: PlayerList,
    searches: Arc<Semaphore>,
}

impl Server {
    /// Takes `port`, or any free one for 0.
    pub(crate) fn bind(port: u16, players: PlayerList) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)"))?;
        Ok(Self {
            port: listener.local_addr()?.port(),
            listener,
            players,
            searches: Semaphore::new(MAX_SEARCHES),
        })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Serves until the process ends, each connection on a thread of its own.
    pub(crate) fn run(self) -> ! {
        let server = Arc::new(self);
        let connections = Semaphore::new(MAX_CONNECTIONS);
        loop {
            let Some(permit) = connections.take() else { continue };
            let server = Arc::clone(&server);
            let started = server.listener.accept().and_then(|(stream, _)| {
                thread::Builder::new().spawn(move || {
                    server.serve(stream);
                    drop(permit);
                })
            });
            // Out of threads or file handles: some will be back soon.
            if started.is_err() {
                thread::sleep(Duration::from_millis(50));
            }
        }
    }

    fn serve(&self, stream: TcpStream) {
        let Ok(mut connection) = Connection::new(stream) else { return };
        if connection.has_request()
            && let Err(HttpError(status, reason)) = self.route(&mut connection)
        {
            // The client may be gone, and then there is nobody to tell.
            let _ = connection.answer(status, JSON, &json!({ "error": reason }).to_string());
        }
        connection.close();
    }

    fn route(&self, connection: &mut Connection) -> Result<(), HttpError> {
        let head = connection.read_head()?;
        check_sender(&head)?;
        match (head.method.as_str(), head.path.as_str()) {
            ("GET", "/") => {
                let page = include_str!("page/index.html").replace("<!-- pieces -->", page::SPRITE);
                Ok(connection.answer(200, "text/html", &page)?)
            }
            ("GET", "/api/players") => reply(connection, json!({ "players": self.players.list() })),
            ("GET", path) if let Some((_, text)) = FILES.iter().find(|(name, _)| *name == path) => {
                let media_type = if path.ends_with(".css") { "text/css" } else { "text/javascript" };
                Ok(connection.answer(200, media_type, text)?)
            }
            ("POST", "/api/game") => {
                handle_json(connection, &head, |request| describe::describe(request, &self.players))
            }
            ("POST", "/api/lens") => {
                handle_json(connection, &head, |request| lens::inspect(request, &self.players))
            }
            ("POST", "/api/move") => handle_json(connection, &head, game::resolve),
            ("POST", "/api/chess960") => {
                handle_json(connection, &head, |IgnoredAny| Ok(game::random_start()))
            }
            ("POST", "/api/load") => handle_json(connection, &head, pgn::load),
            ("POST", "/api/save") => handle_json(connection, &head, pgn::save),
            ("POST", "/api/think") => {
                let task = think::SearchTask::new(read_json(connection, &head)?, &self.players)?;
                let busy = || HttpError::new(503, "too many engines are thinking; try again");
                let _permit = self.searches.take().ok_or_else(busy)?;
                Ok(task.stream(connection)?)
            }
            _ => Err(HttpError::new(404, "there is no such page")),
        }
    }
}

/// Only this machine's own name may be the host, which defeats DNS rebinding, and only the page
/// itself may be the origin. The port is free, so that a tunnel can forward another.
fn check_sender(head: &RequestHead) -> Result<(), HttpError> {
    let is_local = |host: &str| {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
    };
    match head.values("host").collect::<Vec<_>>()[..] {
        [host]
            if is_local(host) && head.values("origin").all(|origin| origin == format!("http://{host}")) =>
        {
            Ok(())
        }
        _ => Err(HttpError::new(403, "only the page at 127.0.0.1 or localhost may use this server")),
    }
}

fn read_json<T: DeserializeOwned>(connection: &mut Connection, head: &RequestHead) -> Result<T, HttpError> {
    // Another site can send a form or plain text unasked, but not JSON.
    if !head.values("content-type").any(|value| value.split(';').next() == Some(JSON)) {
        return Err(HttpError::new(415, "the request must be JSON"));
    }
    Ok(serde_json::from_slice(&connection.read_body(head)?).context("bad request")?)
}

fn handle_json<Q: DeserializeOwned, A: Serialize>(
    connection: &mut Connection,
    head: &RequestHead,
    work: impl FnOnce(Q) -> Result<A>,
) -> Result<(), HttpError> {
    let answer = work(read_json(connection, head)?)?;
    reply(connection, answer)
}

fn reply(connection: &Connection, answer: impl Serialize) -> Result<(), HttpError> {
    Ok(connection.answer(200, JSON, &serde_json::to_string(&answer).context("cannot write the answer")?)?)
}

/// Long enough for a search that the page has just given up to notice.
const MAX_WAIT: Duration = Duration::from_secs(3);

/// A bound on how many connections or searches go on at once.
struct Semaphore {
    free: Mutex<usize>,
    returned: Condvar,
}

/// Goes back when it is dropped.
struct Permit(Arc<Semaphore>);

impl Semaphore {
    fn new(count: usize) -> Arc<Self> {
        Arc::new(Self { free: Mutex::new(count), returned: Condvar::new() })
    }

    /// Waits a while for a permit.
    fn take(self: &Arc<Self>) -> Option<Permit> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.returned.wait_timeout_while(free, MAX_WAIT, |free| *free == 0);
        let (mut free, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *free = free.checked_sub(1)?;
        Some(Permit(Arc::clone(self)))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.returned.notify_one();
    }
}
