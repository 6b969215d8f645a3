<?php

// A complete Steel webhook receiver.
//   STEEL_WEBHOOK_SECRET=whsec_... php -S 127.0.0.1:3001 receiver.php

declare(strict_types=1);

const MAX_AGE_SECONDS = 300;

/** Checks the bytes as they arrived: parsed and written again, they would differ. */
function isAuthentic(string $secret, string $signatures, string $timestamp, string $body): bool
{
    $isRecent = abs(time() - (int) $timestamp) <= MAX_AGE_SECONDS;
    $ours = 'v1=' . hash_hmac('sha256', "$timestamp.$body", $secret);
    $isOurs = fn (string $theirs): bool => hash_equals($ours, trim($theirs));
    // While a secret is being replaced there are several; one match is enough.
    return $isRecent && array_filter(explode(',', $signatures), $isOurs) !== [];
}

$secret = getenv('STEEL_WEBHOOK_SECRET') ?: throw new RuntimeException('Set STEEL_WEBHOOK_SECRET.');
$body = (string) file_get_contents('php://input');
$signatures = $_SERVER['HTTP_STEEL_SIGNATURE'] ?? '';
$timestamp = $_SERVER['HTTP_STEEL_WEBHOOK_TIMESTAMP'] ?? '';
if (!isAuthentic($secret, $signatures, $timestamp, $body)) {
    http_response_code(401);
    exit('Invalid signature');
}

$event = json_decode($body, true, flags: JSON_BIGINT_AS_STRING | JSON_THROW_ON_ERROR);
// Store the event here, unless its id is already stored. Do slow work later.
error_log("verified {$event['type']} {$event['id']}");
http_response_code(204);
