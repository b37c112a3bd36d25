# More constructs, in the format of lineage.yml and model-labelled like it. Each case also runs on
# DuckDB, to confirm its column names and order, unless it says `runs: false` or has a "*" column.

- id: repeated-names-are-numbered
  dialect: duckdb
  sql: |
    select email_1, t.email, id, id from (select c.id, c.email, e.email from customers c, employees e) t
  columns:
    email_1: {employees.email: identity}
    email: {customers.email: identity}
    id: {customers.id: identity}
    id_1: {customers.id: identity}

- id: using-key-keeps-its-place
  dialect: duckdb
  sql: |
    select * from (select ssn, id from customers) a
    left join (select id, status from orders) b using (id)
    full join (select dept, id from employees) c using (id)
  columns:
    ssn: {customers.ssn: identity}
    id: {customers.id: derived, employees.id: derived}
    status: {orders.status: identity}
    dept: {employees.dept: identity}

- id: natural-semi-and-nested-joins
  dialect: duckdb
  sql: |
    select *, b.email as own
    from (select ssn, email from customers) a
    natural join ((select id, email from employees) b join (select id, status from orders) c using (id))
    semi join orders o on o.status = a.ssn
  columns:
    ssn: {customers.ssn: identity, orders.status: identity}
    email: {customers.email: identity, employees.email: identity}
    id: {employees.id: identity, orders.id: identity}
    status: {orders.status: identity}
    own: {employees.email: identity, customers.email: identity}

- id: qualified-exclude
  dialect: duckdb
  sql: |
    select * exclude (a.email) from (select ssn, email from customers) a, (select email from employees) b
  columns:
    ssn: {customers.ssn: identity}
    email: {employees.email: identity}

- id: implicit-lateral-subquery
  dialect: duckdb
  sql: select x from customers, (select ssn || dept as x from employees)
  columns:
    x: {customers.ssn: derived, employees.dept: derived}

- id: intersect-reads-both-sides
  dialect: duckdb
  sql: select email from customers intersect select dept from employees except select status from orders
  columns:
    email: {customers.email: identity, employees.dept: identity}

- id: json-arrow-is-no-lambda
  dialect: duckdb
  sql: |
    select upper(profile -> '$.a') as a, json_type(profile -> 'b') as b, concat('x', profile -> 'c' ->> 'd') as c,
      coalesce(profile -> '$.e', null) as e
    from customers
  columns:
    a: {customers.profile: derived}
    b: {customers.profile: derived}
    c: {customers.profile: derived}
    e: {customers.profile: derived}

- id: lambdas-and-comprehensions
  dialect: duckdb
  sql: |
    select
      [md5(p) for p in phones if country = 'NZ'] as keys,
      list_filter(phones, lambda p: p = ssn) as kept,
      list_reduce(phones, lambda a, b: a || b || email) as folded,
      list_transform([{'s': ssn, 'c': country}], lambda r: r.c)[1] as place,
      phones.list_transform(lambda p: p.md5()) as chained
    from customers
  columns:
    keys: {customers.phones: hashed, customers.country: conditional}
    kept: {customers.phones: derived, customers.ssn: conditional}
    folded: {customers.phones: derived, customers.email: derived}
    place: {customers.country: derived, customers.ssn: counted}
    chained: {customers.phones: hashed}

- id: structs-that-disagree-are-followed-whole
  dialect: duckdb
  sql: |
    with u as (select {'a': ssn, 'b': country} as s from customers union all select {'b': email, 'a': dept} from employees)
    select s.a as a, cast({'x': s.b} as struct(x text)).x as x from u
  columns:
    a: &whole {customers.ssn: derived, customers.country: derived, employees.email: derived, employees.dept: derived}
    x: *whole

- id: list-of-structs-unnested
  dialect: duckdb
  sql: |
    with l as (select list({'who': ssn, 'place': {'land': country}} order by id) as people from customers)
    select unnest(people, recursive := true), people[1].place.land as first_land from l
  columns:
    who: {customers.ssn: derived, customers.id: ordering}
    land: {customers.country: derived, customers.id: ordering}
    first_land: {customers.country: derived, customers.id: ordering}

- id: unnest-and-json-each-in-from
  dialect: duckdb
  sql: |
    select u.phone, u.n, j.value as setting
    from customers c, unnest(c.phones) with ordinality as u (phone, n), json_each(c.profile) j
  columns:
    phone: {customers.phones: derived}
    n: {customers.phones: counted}
    setting: {customers.profile: derived}

- id: columns-forms
  dialect: duckdb
  sql: |
    select max(columns(lambda c: c like '%_id')), upper(columns(['dept'])) as "up_\0",
      concat(*columns('^(email|dept)$')) as joined
    from employees group by dept, email
  columns:
    manager_id: {employees.manager_id: derived}
    up_dept: {employees.dept: derived}
    joined: {employees.email: derived, employees.dept: derived}

- id: columns-with-a-comment-before-its-bracket
  dialect: duckdb
  sql: |
    select COLUMNS /* the key */ ('^email$') from employees
  columns:
    email: {employees.email: identity}

- id: unpivot-statement-with-columns
  dialect: duckdb
  sql: unpivot (select id, email, ssn from customers) on columns(* exclude (id)) into name field value content
  columns:
    id: {customers.id: identity}
    field: {}
    content: {customers.email: identity, customers.ssn: identity}

- id: unpivot-pairs
  dialect: duckdb
  sql: |
    from (select id, email, ssn, country, full_name from customers)
    unpivot ((a, b) for kind in ((email, ssn), (country, full_name)))
  columns:
    id: {customers.id: identity}
    kind: {}
    a: {customers.email: identity, customers.country: identity}
    b: {customers.ssn: identity, customers.full_name: identity}

- id: pivot-with-names-from-the-data
  dialect: duckdb
  sql: pivot orders on status using max(card_number) group by customer_id
  columns:
    customer_id: {orders.customer_id: identity}
    "*": {orders.card_number: derived, orders.status: conditional}

- id: unaliased-expressions
  dialect: duckdb
  sql: select lower(email), count(*), id + 1, address.city from customers group by all
  columns:
    lower(email): {customers.email: derived}
    count_star(): {}
    (id + 1): {customers.id: derived}
    city: {customers.address: derived}

- id: masks-with-a-filler
  dialect: duckdb
  sql: |
    select
      repeat('*', length(ssn) - 4) || right(ssn, 4) as starred,
      lpad(right(ssn, 4), length(ssn)::int, '*') as padded,
      substring(ssn, -4) as tail,
      substring(ssn, length(ssn) - 3) as tail_again,
      translate(ssn, '0123456789', 'XXXXXXXXXX') as crossed,
      regexp_replace(email, '.', '*', 'g') as blanked
    from customers
  columns:
    starred: {customers.ssn: masked}
    padded: {customers.ssn: masked}
    tail: {customers.ssn: masked}
    tail_again: {customers.ssn: masked}
    crossed: {customers.ssn: masked}
    blanked: {customers.email: masked}

- id: mask-look-alikes
  dialect: duckdb
  sql: |
    select
      regexp_replace(ssn, '[0-9]', '*') as first_only,
      regexp_replace(ssn, '[0-9]', '\0', 'g') as put_back,
      regexp_replace(email, '[0-9]', '*', 'g') as letters_stay,
      translate(ssn, '0123456789', '9876543210') as swapped,
      left(ssn, -1) as all_but_one,
      substring(ssn, id, 1) as any_place,
      lpad(right(ssn, 4), 40, email) as pad_shows,
      left(ssn, 4) || left(reverse(ssn), 4) as both_ends
    from customers
  columns:
    first_only: {customers.ssn: derived}
    put_back: {customers.ssn: derived}
    letters_stay: {customers.email: derived}
    swapped: {customers.ssn: derived}
    all_but_one: {customers.ssn: derived}
    any_place: {customers.ssn: derived, customers.id: derived}
    pad_shows: {customers.ssn: masked, customers.email: derived}
    both_ends: {customers.ssn: derived}

- id: pieces-add-up-across-ctes
  dialect: duckdb
  sql: |
    with a as (select left(ssn, 4) as head, ssn[5:] as more from customers)
    select head || left(more, 4) as joined, head || head as twice from a
  columns:
    joined: {customers.ssn: derived}
    twice: {customers.ssn: masked}

- id: counts-that-tell
  dialect: duckdb
  sql: |
    select count_if(dept = 'x') as n, count(case when dept = 'x' then 1 end) as m,
      max(email) filter (where dept = 'x') as top, median(salary) as middle
    from employees
  columns:
    n: {employees.dept: tallied}
    m: {employees.dept: tallied}
    top: {employees.email: derived, employees.dept: conditional}
    middle: {employees.salary: derived}

- id: qualified-function-is-not-the-built-in
  dialect: duckdb
  runs: false
  sql: select util.md5(ssn) as a, mask(ssn) as b from customers
  columns:
    a: {customers.ssn: derived}
    b: {customers.ssn: derived}

- id: recursive-cte-shadows-its-table
  dialect: duckdb
  sql: |
    with recursive employees as (
      select id, email as chain from main.employees
      union all
      select e.id, e.chain || c.ssn from employees e join customers c on c.id = e.id where length(chain) < 9
    )
    select chain from employees
  columns:
    chain: {employees.email: identity, customers.ssn: derived}

- id: values-at-the-top
  dialect: duckdb
  sql: values (1, (select max(ssn) from customers))
  columns:
    col0: {}
    col1: {customers.ssn: derived}

- id: method-on-an-expression
  # sqlglot takes all that stands before the dot for a schema's name.
  dialect: duckdb
  sql: select (c.ssn || country).upper() as a, lower(email).md5() as b from customers c
  columns:
    a: {customers.ssn: derived, customers.country: derived}
    b: {customers.email: hashed}

- id: json-operator-before-a-call
  dialect: duckdb
  sql: select profile ->> lower(country) as a, to_json(c.ssn) ->> lower('$') as b from customers c
  columns:
    a: {customers.profile: derived, customers.country: derived}
    b: {customers.ssn: derived}

- id: constant-field-of-a-mapped-list
  dialect: duckdb
  sql: |
    select list_transform(phones, lambda p: {'number': p, 'kind': 'phone'})[2].kind as kind from customers
  columns:
    kind: {customers.phones: counted}

- id: column-list-comes-before-repeated-names-are-numbered
  dialect: duckdb
  sql: select * from (select country as x, ssn as x from customers) as t (a)
  columns:
    a: {customers.country: identity}
    x: {customers.ssn: identity}

- id: column-list-repeats-a-name-of-the-table
  dialect: duckdb
  sql: select e.email, e.email_1 from employees as e (email)
  columns:
    email: {employees.id: identity}
    email_1: {employees.email: identity}

- id: column-list-repeats-a-name-of-the-unpivot
  dialect: duckdb
  sql: |
    select u.v, u.v_1
    from (select country, ssn from customers) unpivot (v for k in (ssn)) as u (v)
  columns:
    v: {customers.country: identity}
    v_1: {customers.ssn: identity}

- id: star-replaces-two-repeated-names
  dialect: duckdb
  sql: |
    select * replace (c.ssn as id, e.dept as email)
    from (select id, email, ssn from customers) c, (select id, email, dept from employees) e
  columns:
    id: {customers.ssn: identity}
    email: {employees.dept: identity}
    ssn: {customers.ssn: identity}
    dept: {employees.dept: identity}

- id: pivot-statement-as-the-first-branch
  dialect: duckdb
  sql: |
    (unpivot (select ssn, email from customers) on ssn, email into name k value v)
    union all
    select status, card_number from (pivot orders on id in (1) using max(amount))
  columns:
    k: {orders.status: identity}
    v: {customers.ssn: identity, customers.email: identity, orders.card_number: identity}

- id: list-of-a-typed-struct-keeps-its-fields
  dialect: duckdb
  sql: select unnest([address], recursive := true) from customers union all select dept, email from employees
  columns:
    street: {customers.address: derived, employees.dept: identity}
    city: {customers.address: derived, employees.email: identity}

- id: qualified-exclude-when-from-comes-first
  dialect: duckdb
  sql: |
    from (select id, country as x from customers) a cross join (select ssn as x from customers) b
    select * exclude (a.x)
  columns:
    id: {customers.id: identity}
    x: {customers.ssn: identity}

- id: qualified-exclude-in-a-nested-join
  dialect: duckdb
  sql: |
    select * exclude (a.x)
    from (select id from orders) o
    left join ((select id, country as x from customers) a cross join (select ssn as x from customers) b) using (id)
  columns:
    id: {orders.id: identity}
    x: {customers.ssn: identity}

- id: lambda-parameter-captures-an-alias-inside-an-alias
  # DuckDB reads y as lower(k) of each phone.
  dialect: duckdb
  sql: |
    select country as k, lower(k) as x, list_transform(phones, lambda k: x) as y from customers
  columns:
    k: {customers.country: identity}
    x: {customers.country: derived}
    y: {customers.country: derived, customers.phones: derived}

- id: table-or-struct-outranks-a-lambda-parameter-before-a-dot
  dialect: duckdb
  sql: |
    select
      list_transform(phones, lambda c: c.ssn) as by_table,
      list_transform(phones, lambda address: address.city) as by_struct,
      [c.email.lower() for c in phones] as comprehended,
      list_transform([{'k': country}], lambda c: c.k) as no_rival
    from customers as c
  columns:
    by_table: {customers.ssn: derived, customers.phones: derived}
    by_struct: {customers.address: derived, customers.phones: derived}
    comprehended: {customers.email: derived, customers.phones: derived}
    no_rival: {customers.country: derived}

- id: field-of-a-bracketed-struct-is-named-by-its-text
  dialect: duckdb
  sql: select (c.address).city, (address).street, c.address.city, (c).address.city from customers c
  columns:
    (c.address).city: {customers.address: derived}
    (address).street: {customers.address: derived}
    city: {customers.address: derived}
    ((c).address).city: {customers.address: derived}
