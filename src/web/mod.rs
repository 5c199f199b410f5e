//! The board in the browser. The page keeps the game and sends it with each request; this side
//! knows the rules and the players, and remembers nothing.

mod account;
mod http;
mod lens;
mod moves;
mod quota;
mod roster;
mod sheet;
mod text;
mod think;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

pub(crate) use roster::Roster;

use crate::experiment::page;
use http::{Connection, Refusal, RequestHead};
use quota::Quota;

const MOST_CONNECTIONS: usize = 256;
const MOST_SEARCHES: usize = 4;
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
    ("/game.js", include_str!("page/game.js")),
    ("/keys.js", include_str!("page/keys.js")),
    ("/lens.js", include_str!("page/lens.js")),
    ("/notice.js", include_str!("page/notice.js")),
    ("/seating.js", include_str!("page/seating.js")),
    ("/seats.js", include_str!("page/seats.js")),
    ("/sheet.js", include_str!("page/sheet.js")),
    ("/state.js", include_str!("page/state.js")),
    ("/storage.js", include_str!("page/storage.js")),
    ("/view.js", include_str!("page/view.js")),
];

/// A server that has its port, on 127.0.0.1.
pub(crate) struct Server {
    listener: TcpListener,
    port: u16,
    roster: Roster,
    searches: Arc<Quota>,
}

impl Server {
    /// Takes `port`, or any free one for 0.
    pub(crate) fn bind(port: u16, roster: Roster) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)"))?;
        Ok(Self {
            port: listener.local_addr()?.port(),
            listener,
            roster,
            searches: Quota::new(MOST_SEARCHES),
        })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Serves until the process ends, each connection on a thread of its own.
    pub(crate) fn run(self) -> ! {
        let (server, connections) = (Arc::new(self), Quota::new(MOST_CONNECTIONS));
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
        if connection.speaks()
            && let Err(Refusal(status, reason)) = self.route(&mut connection)
        {
            // The client may be gone, and then there is nobody to tell.
            let _ = connection.answer(status, JSON, &json!({ "error": reason }).to_string());
        }
        connection.close();
    }

    fn route(&self, connection: &mut Connection) -> Result<(), Refusal> {
        let head = connection.read_head()?;
        check_sender(&head)?;
        match (head.method.as_str(), head.path.as_str()) {
            ("GET", "/") => {
                let page = include_str!("page/index.html").replace("<!-- pieces -->", page::SPRITE);
                Ok(connection.answer(200, "text/html", &page)?)
            }
            ("GET", "/api/players") => reply(connection, json!({ "players": self.roster.offers() })),
            ("GET", path) if let Some((_, text)) = FILES.iter().find(|(name, _)| *name == path) => {
                let media_type = if path.ends_with(".css") { "text/css" } else { "text/javascript" };
                Ok(connection.answer(200, media_type, text)?)
            }
            ("POST", "/api/game") => {
                exchange(connection, &head, |asked| account::describe(asked, &self.roster))
            }
            ("POST", "/api/lens") => exchange(connection, &head, |asked| lens::inspect(asked, &self.roster)),
            ("POST", "/api/move") => exchange(connection, &head, moves::resolve),
            ("POST", "/api/chess960") => exchange(connection, &head, |IgnoredAny| Ok(sheet::random_start())),
            ("POST", "/api/load") => exchange(connection, &head, text::load),
            ("POST", "/api/save") => exchange(connection, &head, text::save),
            ("POST", "/api/think") => {
                let task = think::Thinking::new(read_json(connection, &head)?, &self.roster)?;
                let busy = || Refusal::new(503, "too many engines are thinking; try again");
                let _permit = self.searches.take().ok_or_else(busy)?;
                Ok(task.stream(connection)?)
            }
            _ => Err(Refusal::new(404, "there is no such page")),
        }
    }
}

/// Only this machine's own name may be the host, which defeats DNS rebinding, and only the page
/// itself may be the origin. The port is free, so that a tunnel can forward another.
fn check_sender(head: &RequestHead) -> Result<(), Refusal> {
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
        _ => Err(Refusal::new(403, "only the page at 127.0.0.1 or localhost may use this server")),
    }
}

fn read_json<T: DeserializeOwned>(connection: &mut Connection, head: &RequestHead) -> Result<T, Refusal> {
    // Another site can send a form or plain text unasked, but not JSON.
    if !head.values("content-type").any(|value| value.split(';').next() == Some(JSON)) {
        return Err(Refusal::new(415, "the request must be JSON"));
    }
    Ok(serde_json::from_slice(&connection.read_body(head)?).context("bad request")?)
}

fn exchange<Q: DeserializeOwned, A: Serialize>(
    connection: &mut Connection,
    head: &RequestHead,
    work: impl FnOnce(Q) -> Result<A>,
) -> Result<(), Refusal> {
    let answer = work(read_json(connection, head)?)?;
    reply(connection, answer)
}

fn reply(connection: &Connection, answer: impl Serialize) -> Result<(), Refusal> {
    Ok(connection.answer(200, JSON, &serde_json::to_string(&answer).context("cannot write the answer")?)?)
}
