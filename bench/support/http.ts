import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** One client for Corpuscope and its peers. `fetch` would add 1 to 3 ms of its own, which is the latency of a small query. */
export function sendJson(url: string, method: string, body?: string): Promise<{ isOk: boolean; text: string }> {
  return new Promise((resolve, reject) => {
    const headers = { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body ?? '') };
    request(url, { method, headers }, (response) =>
      resolve(text(response).then((output) => ({ isOk: response.statusCode! < 300, text: output }))),
    )
      .on('error', reject)
      .end(body);
  });
}
