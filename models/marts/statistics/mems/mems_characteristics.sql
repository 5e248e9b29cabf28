select {{ model.columns | join(', ') }}
from {{ ref('fit_mems_comparisons') }}
where first_group is null
