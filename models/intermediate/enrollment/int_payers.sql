-- Spellings that differ only in letter case, spaces or a number's leading zeros are one payer. It is shown as the
-- spelling in eligibility that sorts first, so capitals win.
with mentions as (
    select distinct payer as written_payer, true as is_enrolled
    from {{ ref('stg_eligibility') }}
    where rejection_reason is null
    union all
    select distinct payer as written_payer, false as is_enrolled
    from {{ ref('stg_pharmacy_claim') }}
    where payer is not null
),

coded as (
    select *, {{ payer_code('written_payer') }} as payer_code
    from mentions
)

select distinct
    written_payer,
    coalesce(min(case when is_enrolled then written_payer end) over same_payer, min(written_payer) over same_payer) as payer,
    bool_or(is_enrolled) over same_payer as is_enrolled
from coded
window same_payer as (partition by payer_code)
