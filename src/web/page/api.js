// Requests to the program, which knows the rules and keeps no game.

async function request(route, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${route}`, { ...post, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("No answer from tercet play. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const ask = async (route, body, signal) => (await request(route, body, signal)).json();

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
