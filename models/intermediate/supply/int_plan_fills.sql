{{ config(materialized='view', post_hook="{{ adherence.check_claim_payers() }}") }}

-- Each fill under every plan year in whose rates it counts.
{{ in_plan_years(ref('int_fills')) }}
