// The GUID of a name, as compilers make it: the low 64 bits of its MD5. Browsers offer no MD5.

const MD5_SHIFTS = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
const MD5_SINES = Array.from({ length: 64 }, (_, step) => Math.floor(Math.abs(Math.sin(step + 1)) * 2 ** 32));

function md5Block(state, message, offset) {
  let [a, b, c, d] = state;
  for (let step = 0; step < 64; step++) {
    const round = step >> 4;
    const mixed = [(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)][round];
    const word = [step, 5 * step + 1, 3 * step + 5, 7 * step][round] % 16;
    const sum = (a + mixed + MD5_SINES[step] + message.getUint32(offset + 4 * word, true)) | 0;
    const shift = MD5_SHIFTS[round][step % 4];
    [a, b, c, d] = [d, (b + ((sum << shift) | (sum >>> (32 - shift)))) | 0, b, c];
  }
  return [a, b, c, d].map((value, index) => (value + state[index]) >>> 0);
}

// Undoes the spelling of a name, in which \xNN stands for a byte.
function nameBytes(name) {
  return name.split(/\\x([0-9a-f]{2})/).flatMap((piece, index) =>
    (index % 2 ? parseInt(piece, 16) : [...new TextEncoder().encode(piece)]));
}

// Spelled like a name that a profile knows only by its MD5.
function guidOf(name) {
  const bytes = nameBytes(name);
  const padded = new Uint8Array(((bytes.length + 8) | 63) + 1);
  padded.set([...bytes, 0x80]);
  const message = new DataView(padded.buffer);
  message.setUint32(padded.length - 8, bytes.length * 8, true);
  let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
  for (let offset = 0; offset < padded.length; offset += 64) state = md5Block(state, message, offset);
  return `0x${((BigInt(state[1]) << 32n) | BigInt(state[0])).toString(16)}`;
}
