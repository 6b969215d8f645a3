-- Format 2. Foreign keys are off while this runs, and are checked after it.

-- A trigger gets one attempt, like a ping.
UPDATE deliveries SET status = 3 WHERE status = 2 AND origin = 2;
UPDATE deliveries SET resend = coalesce(resend, 0) WHERE status = 0 AND origin = 2;
