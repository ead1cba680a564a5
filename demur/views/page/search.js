// Finding words in names, claims, quotes and passages, whatever their case, accents and apostrophes.
"use strict";

const AROUND = 70;

const folded = (text) => text.replace(/[‘’ʼ`´]/g, "'").replace(/[“”]/g, '"').normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ς", "σ");
const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);
const plainOf = (item) => (item.folded ??= folded(item.text ?? item.name));

// A claim comes with the quote that it matched by, unless its own words did.
function search(words) {
  const lacking = (item, wanted = words) => wanted.filter((word) => !plainOf(item).includes(word));
  const isExact = ({ node }) => plainOf(node) === words.join(" ");
  const matched = (claim) => {
    const rest = lacking(claim);
    const quote = rest.length ? claim.quotes.map((at) => quotes[at]).find((said) => !lacking(said, rest).length) : null;
    return quote === undefined ? [] : [{ claim, quote }];
  };
  const found = distinct(claims.filter(isKnown)).flatMap(matched);
  return {
    entities: busiest(nodes.filter((node) => !lacking(node).length)).sort((a, b) => isExact(b) - isExact(a)),
    claims: found.sort((a, b) => Boolean(a.quote) - Boolean(b.quote)),
    passages: passages.filter((passage) => passage.first <= clocks.known && !lacking(passage).length),
  };
}

// Returns a text as runs that do or do not match. A long one is cut down to what is around the matches.
function runs(text, words) {
  const letters = [...text.replace(/\s+/g, " ")];
  const plain = letters.map(folded);
  const owners = plain.flatMap((letter, at) => Array(letter.length).fill(at));
  const whole = plain.join("");
  const marked = new Set();
  for (const word of words) {
    for (let at = whole.indexOf(word); at >= 0; at = whole.indexOf(word, at + word.length)) {
      for (let letter = owners[at]; letter < (owners[at + word.length] ?? letters.length); letter++) marked.add(letter);
    }
  }
  const found = [];
  letters.forEach((letter, at) => {
    if (found.at(-1)?.isMatch !== marked.has(at)) found.push({ isMatch: marked.has(at), letters: [] });
    found.at(-1).letters.push(letter);
  });
  const shown = found.slice(0, 11);
  return shown.map(({ isMatch, letters }, at) => {
    const [head, tail] = shown.length === 1 ? [2 * AROUND, 0] : [at ? AROUND : 0, at < shown.length - 1 ? AROUND : 0];
    const isLong = !isMatch && letters.length > head + tail + 20;
    return { isMatch, text: (isLong ? [...letters.slice(0, head), "…", ...letters.slice(letters.length - tail)] : letters).join("") };
  });
}
