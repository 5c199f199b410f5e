// Requests to the program, which knows the rules and keeps no game.

const RETRY_MS = 1000;

/** The program understood the request and said no, so asking again is of no use. */
class Refusal extends Error {}

async function request(route, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${route}`, { ...post, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("No answer from tercet play. Is it still running?");
  });
  if (response.ok) return response;
  const { error = `tercet play answered with status ${response.status}.` } = await response.json().catch(() => ({}));
  throw response.status === 400 ? new Refusal(error) : new Error(error);
}

export const ask = async (route, body, signal) => (await request(route, body, signal)).json();

/** Tries `attempt` until it succeeds or is refused, and tells `onFailure` each time that it does neither. */
export async function insist(attempt, onFailure) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      onFailure(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Resolves to the engine's move, and hands each line that it considers to `onLine`. */
export async function think(body, signal, onLine) {
  const reader = (await request("think", body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read();
    if (done) throw new Error("The engine stopped without a move.");
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const message of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      if (message.error) throw new Error(message.error);
      if (message.move) return message.move;
      onLine(message);
    }
  }
}
