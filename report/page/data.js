// The blocks of JSON that report/html/ writes into the page.

async function inflate(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

// Each can be read once, since it leaves the document to free its memory.
function readBlocks(name, parse = JSON.parse) {
  return Promise.all([...document.querySelectorAll(`script.${name}`)].map(async (block) => {
    block.remove();
    return parse(block.type === "application/zlib" ? await inflate(block.text) : block.text);
  }));
}

// For JSON that was not written for a browser, which would round counts above 2^53.
function parseExactly(text) {
  return JSON.parse(text.replace(/([{,]"\w+":)(\d{16,})(?=[,}])/g, '$1"$2"'));
}
