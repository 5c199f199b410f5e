//! As much of HTTP/1.1 as the page needs: one request a connection, with a limit on its size and
//! on the time that it takes to arrive.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

const HEAD_LIMIT: usize = 64 << 10;
pub(super) const BODY_LIMIT: u64 = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(10);
/// No script, style or frame from anywhere else, and the page in no other site's frame.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

/// A request that is not served: the status, and what to tell the user.
#[derive(Debug)]
pub(super) struct HttpError(pub(super) u16, pub(super) String);

impl HttpError {
    pub(super) fn new(status: u16, reason: &str) -> Self {
        Self(status, reason.to_owned())
    }
}

impl From<anyhow::Error> for HttpError {
    fn from(error: anyhow::Error) -> Self {
        Self(400, format!("{error:#}"))
    }
}

impl From<io::Error> for HttpError {
    fn from(_: io::Error) -> Self {
        Self::new(408, "the request did not arrive whole")
    }
}

/// A request line and its headers.
pub(super) struct RequestHead {
    pub(super) method: String,
    pub(super) path: String,
    headers: Vec<(String, String)>,
}

impl RequestHead {
    /// The head that `bytes` begin with and its length, once all of it is there.
    fn parse(bytes: &[u8]) -> Result<Option<(Self, usize)>, httparse::Error> {
        let mut room = vec![httparse::EMPTY_HEADER; memchr::memchr_iter(b'\n', bytes).count()];
        let mut request = httparse::Request::new(&mut room);
        let httparse::Status::Complete(length) = request.parse(bytes)? else { return Ok(None) };
        let target = request.path.unwrap_or_default();
        let headers = request.headers.iter();
        let head = Self {
            method: request.method.unwrap_or_default().to_owned(),
            path: target.split_once('?').map_or(target, |(path, _)| path).to_owned(),
            headers: headers
                .map(|one| (one.name.into(), String::from_utf8_lossy(one.value).into()))
                .collect(),
        };
        Ok(Some((head, length)))
    }

    /// Every value of the header `name`.
    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str())
    }
}

/// A socket whose reads fail after a deadline, however slowly the bytes trickle in.
struct DeadlineStream {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for DeadlineStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A timeout of zero is an error, which ends the reading just as well.
        self.stream.set_read_timeout(Some(self.deadline.saturating_duration_since(Instant::now())))?;
        self.stream.read(buffer)
    }
}

/// One client, from its request to the end of the answer.
pub(super) struct Connection(BufReader<DeadlineStream>);

impl Connection {
    pub(super) fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        Ok(Self(BufReader::new(DeadlineStream { stream, deadline: Instant::now() + TIMEOUT })))
    }

    /// Whether a request begins. Browsers open spare connections, and those must get no answer.
    pub(super) fn has_request(&mut self) -> bool {
        self.0.fill_buf().is_ok_and(|bytes| !bytes.is_empty())
    }

    pub(super) fn read_head(&mut self) -> Result<RequestHead, HttpError> {
        let mut bytes = Vec::new();
        while bytes.len() < HEAD_LIMIT {
            let known = bytes.len();
            let arrived = self.0.fill_buf()?;
            if arrived.is_empty() {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
            bytes.extend(arrived.iter().take(HEAD_LIMIT - known));
            match RequestHead::parse(&bytes)
                .map_err(|_| HttpError::new(400, "this is not an HTTP request"))?
            {
                Some((head, length)) => {
                    self.0.consume(length - known);
                    return Ok(head);
                }
                None => self.0.consume(bytes.len() - known),
            }
        }
        Err(HttpError::new(431, "the headers are too long"))
    }

    pub(super) fn read_body(&mut self, head: &RequestHead) -> Result<Vec<u8>, HttpError> {
        let length = head.values("content-length").next().and_then(|text| text.parse::<u64>().ok());
        let length = length.ok_or_else(|| HttpError::new(411, "the request must state its length"))?;
        if length > BODY_LIMIT {
            return Err(HttpError(
                413,
                format!("the request is larger than the limit of {} MB", BODY_LIMIT >> 20),
            ));
        }
        let mut body = vec![0; length as usize];
        self.0.read_exact(&mut body)?;
        Ok(body)
    }

    /// Starts an answer; without a `length` it lasts until the connection closes.
    pub(super) fn begin(&self, status: u16, media_type: &str, length: Option<usize>) -> io::Result<()> {
        let phrase = if status == 200 { "OK" } else { "Refused" };
        let length = length.map(|bytes| format!("Content-Length: {bytes}\r\n")).unwrap_or_default();
        self.write(&format!(
            "HTTP/1.1 {status} {phrase}\r\nContent-Type: {media_type}; charset=utf-8\r\n{length}\
             Content-Security-Policy: {CONTENT_SECURITY_POLICY}\r\nX-Content-Type-Options: nosniff\r\n\
             Cache-Control: no-store\r\nConnection: close\r\n\r\n"
        ))
    }

    pub(super) fn write(&self, text: &str) -> io::Result<()> {
        (&self.0.get_ref().stream).write_all(text.as_bytes())
    }

    pub(super) fn answer(&self, status: u16, media_type: &str, body: &str) -> io::Result<()> {
        self.begin(status, media_type, Some(body.len()))?;
        self.write(body)
    }

    /// Ends the answer. Closing with bytes unread would reset the connection and lose the answer,
    /// so what the client still sends is discarded first.
    pub(super) fn close(mut self) {
        let _ = self.0.get_ref().stream.shutdown(Shutdown::Write);
        let _ = io::copy(&mut self.0, &mut io::sink());
    }
}
