-- Dates are now bucketed as written by default. Existing schemes bucketed them in UTC, and keep doing so.
UPDATE "label_scheme"
SET "source" = "source" || jsonb_build_object('timeZone', CASE WHEN "source" ->> 'interval' IS NOT NULL THEN 'UTC' END)
WHERE jsonb_typeof("source") = 'object';
