// Talking to the server. The token lasts as long as the tab.

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
  clear: () => sessionStorage.removeItem("token"),
};

// A header carries bytes, so a token goes as UTF-8.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// A failure has a message for the reader, and the response's status, or 0 if there was none.
export async function call(path, body = {}) {
  const headers = { "Content-Type": "application/json", ...(token.get() && { Authorization: `Bearer ${asBytes(token.get())}` }) };
  const fail = (status, message) => Promise.reject(Object.assign(new Error(message), { status }));
  const response = await fetch(path + location.search, { method: "POST", headers, body: JSON.stringify(body) }).catch(() =>
    fail(0, "The server does not answer. Check that it is running."),
  );
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  return fail(response.status, error ?? `The server answered with status ${response.status}. Try again in a moment.`);
}
