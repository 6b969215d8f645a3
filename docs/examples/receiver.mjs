// A complete Steel webhook receiver.
//   STEEL_WEBHOOK_SECRET=whsec_... node receiver.mjs 3001
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { verifySignature } from "./steel-signature.mjs";

const secret = process.env.STEEL_WEBHOOK_SECRET;
if (!secret) throw new Error("Set STEEL_WEBHOOK_SECRET.");

const server = createServer(async (request, response) => {
  const body = await buffer(request).catch(() => Buffer.of());
  const signature = request.headers["steel-signature"];
  const timestamp = request.headers["steel-webhook-timestamp"];
  if (!verifySignature(secret, signature, timestamp, body)) {
    response.writeHead(401).end("Invalid signature");
    return;
  }

  const event = JSON.parse(body.toString());
  // Store the event here, unless its id is already stored. Do slow work later.
  console.log("verified", event.type, event.id);
  response.writeHead(204).end();
});

server.listen(Number(process.argv[2]), "127.0.0.1");
