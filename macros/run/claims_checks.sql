{# Faults in claims that would make every number wrong. Each is a post-hook of the model that shows it. #}

{% macro check_years() %}
    {% set most_years = 60 %}
    {% set query %}
        select concat(
            'The claims span ', count(*), ' calendar years, from ', min(calendar_year), ' to ', max(calendar_year),
            ', over the limit of {{ most_years }}. Look for mistyped dates, and check as_of_date.'
        )
        from {{ this }}
        having count(*) > {{ most_years }} or max(calendar_year) > 2199
    {% endset %}
    {% do refuse_if(query, is_limit=true) %}
{% endmacro %}


{% macro check_shared_persons() %}
    {% for name in ['pharmacy', 'medical'] if has_input('eligibility') and has_input(name ~ '_claim') %}
        {% set query %}
            with unmatched as (
                select trim(leading '0' from lower(person_id)) as loose_id
                from {{ this }}
                where {{ name }}_rows > 0 and not has_eligibility
            ),

            counts as (
                select
                    (select count(*) from {{ this }} where {{ name }}_rows > 0) as claimants,
                    (select count(*) from unmatched) as unmatched,
                    (
                        select count(*) from unmatched
                        where loose_id in (
                            select trim(leading '0' from lower(person_id)) from {{ this }}
                            where has_eligibility
                        )
                    ) as nearly_matched
            )

            select
                case
                    when nearly_matched > 0 then concat(
                        nearly_matched, ' people in {{ name }}_claim match eligibility only if leading zeros or letter ',
                        'case in person_id are ignored. Export person_id as the same text in both.'
                    )
                    else '{{ name }}_claim shares no person_id with eligibility. Check that both use the same id.'
                end
            from counts
            where unmatched > 0 and (unmatched = claimants or nearly_matched >= 0.01 * claimants and 2 * nearly_matched > unmatched)
        {% endset %}
        {% do refuse_if(query) %}
    {% endfor %}
{% endmacro %}


{# Each reversal is weighed against every fill that it may be about, which for one id shared by many people has no end. #}
{% macro check_crowded_persons() %}
    {% set most_rows, most_pairs = 1000000, 20000000 %}
    {% set query %}
        with days as (
            select
                lines.person_key, lines.claim_key, lines.code_key, lines.fill_day,
                count(case when lines.is_reversal then 1 end) as reversals,
                count(case when not lines.is_reversal then 1 end) as fills
            from {{ this }} as lines
            semi join {{ ref('int_persons') }} as persons on lines.person_key = persons.person_key and persons.pharmacy_rows > 1000
            group by lines.person_key, lines.claim_key, lines.code_key, lines.fill_day
        ),

        pairings as (
            select person_key, sum(reversals + fills) as claim_rows, sum(reversals) * sum(fills) as pairs
            from days
            group by person_key, code_key, fill_day
            union all
            select person_key, 0 as claim_rows, sum(case when fills = 0 then reversals end) * sum(fills) as pairs
            from days
            where claim_key is not null
            group by person_key, claim_key
        ),

        crowded as (
            select person_key, sum(claim_rows) > {{ most_rows }} as has_too_many
            from pairings
            group by person_key
            having sum(claim_rows) > {{ most_rows }} or sum(pairs) > {{ most_pairs }}
        )

        select concat(
            'The person_id in ', lines.source_file, coalesce(', row ' || cast(min(lines.row_number) as string), ''),
            case
                when crowded.has_too_many then ' has over {{ '{:,}'.format(most_rows) }} pharmacy rows'
                else ' has over {{ '{:,}'.format(most_pairs) }} pairs of a reversal and a fill that share a claim_id, or a drug and day'
            end,
            ', the limit. If it stands for many people, clear it or remove its rows.'
        )
        from {{ this }} as lines
        inner join crowded on lines.person_key = crowded.person_key
        group by lines.person_key, lines.source_file, crowded.has_too_many
        order by lines.source_file, lines.person_key
    {% endset %}
    {% do refuse_if(query, is_limit=true) %}
{% endmacro %}


{% macro most_drugs() %}{{ return(65535) }}{% endmacro %}


{% macro check_drugs() %}
    {% set products, ingredients = ref('int_products'), ref('ingredients') %}
    {% set query %}
        select
            'No fill resolves to a known drug. Run `adherence download-drugs INPUT` for the public directories, '
            || 'or add a drug_map with ingredient and ndc_code, rxnorm_code or drug_name.'
        from {{ products }}
        where claim_rows > 0 and not exists (
            select 1 from {{ this }} as mapped
            inner join {{ products }} as filled on mapped.product_key = filled.product_key and filled.claim_rows > 0
        )
        union all
        select 'The claims resolve to over {{ most_drugs() }} ingredients, the limit. Check the column `ingredient` of drug_map.'
        from {{ this }}
        where drug_key > {{ most_drugs() }}
        {% for name in setting('adherence_thresholds') or [] if name != 'default' %}
            union all
            select {{ text_literal('Setting adherence_thresholds.' ~ name ~ ': there is no such drug class.') }}
            from (select 1 as one) as nothing
            where {{ text_literal(name | lower) }} not in (
                select drug_class from {{ this }} where drug_class is not null
                union all
                select drug_class from {{ ingredients }} where drug_class is not null
            )
        {% endfor %}
    {% endset %}
    {% do refuse_if(query) %}
{% endmacro %}
