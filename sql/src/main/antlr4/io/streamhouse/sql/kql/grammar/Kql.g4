// KQL as far as docs/kql.md lists it. Only brackets make a rule recur, so their depth bounds the parser's.
grammar Kql;

query : body EOF ;
body : (let ';'+)* pipeline ';'* ;
let : 'let' name '=' (lambda | pipeline) ;
lambda : 'view'? '(' (parameter (',' parameter)*)? ')' '{' body '}' ;
parameter : name ':' (type ('=' unary)? | '(' ('*' | field (',' field)*) ')') ;
field : name ':' type ;
type : NAME | 'dynamic' ;

// Whether an expression is a table or a value shows only once its names are resolved.
pipeline : (print | range | datatable | union | expression) ('|' operator)* ;
print : 'print' items ;
range : 'range' name 'from' expression 'to' expression 'step' expression ;
datatable : 'datatable' '(' field (',' field)* ','? ')' '[' (unary (',' unary)* ','?)? ']' ;
union : 'union' option* member (',' member)* ;
member : postfix (wildcard='*' name?)? | wildcard='*' name? ;

operator
    : ('where' | 'filter') expression                                              # where
    | 'extend' items                                                               # extend
    | 'project' items                                                              # project
    | ('project-away' | 'project-keep' | 'project-reorder') pattern (',' pattern)* # pick
    | 'project-rename' renaming (',' renaming)*                                    # rename
    | 'summarize' option* aggregates=items? ('by' keys=items)?                     # summarize
    | 'distinct' ('*' | items)                                                     # distinct
    | 'count'                                                                      # count
    | ('sort' | 'order') option* 'by' ordering (',' ordering)*                     # sort
    | 'top' expression 'by' ordering (',' ordering)*                               # top
    | ('take' | 'limit' | 'sample') expression                                     # take
    | 'serialize' items?                                                           # serialize
    | ('join' | 'lookup') option* postfix 'on' matches                             # join
    | union                                                                        # unite
    | 'mv-expand' expansions                                                       # expand
    | 'mv-apply' expansions 'on' '(' operator ('|' operator)* ')'                  # apply
    | ('parse' | 'parse-where') option* expression 'with' part+                    # parse
    | 'make-series' option* series (',' series)* 'on' axis=name
      ('from' from=expression)? ('to' to=expression)? 'step' step=expression
      ('by' items)?                                                                # makeSeries
    | 'invoke' call                                                                # invoke
    | 'getschema'                                                                  # getSchema
    | 'render' name ('with' '(' name '=' unary (',' (name '=')? unary)* ')')?      # render
    ;

option : key=('kind' | 'withsource' | 'with_itemindex' | 'bagexpansion' | 'isfuzzy' | 'flags' | HINT) '=' (name | literal) ;
items : item (',' item)* ;
item : (name '=' | '(' name (',' name)+ ')' '=')? expression ;
pattern : (name | '*' | LONG)+ ('granny-asc' | 'granny-desc')? ;
renaming : name '=' name ;
ordering : expression direction=('asc' | 'desc')? ('nulls' nulls=('first' | 'last'))? ;
matches : equality ((',' | 'and') equality)* ;
equality : name | side '.' name '==' side '.' name | '(' matches ')' ;
side : '$left' | '$right' ;
expansions : option* expansion (',' expansion)* ('limit' LONG)? ;
expansion : item ('to' TYPED)? ;
part : '*' | STRING | name (':' type)? ;
series : item ('default' '=' expression)? ;

expression : conjunction ('or' conjunction)* ;
conjunction : comparison ('and' comparison)* ;
comparison : sum test* ;
test
    : sign=('==' | '!=' | '<>' | '<' | '<=' | '>' | '>=' | '=~' | '!~' | TEXT_TEST) sum # binaryTest
    | 'matches' 'regex' sum                                                             # regexTest
    | LIST_TEST '(' pipeline (',' pipeline)* ')'                                        # listTest
    | RANGE_TEST '(' sum '..' sum ')'                                                   # rangeTest
    ;
sum : product (signs+=('+' | '-') product)* ;
product : unary (signs+=('*' | '/' | '%') unary)* ;
unary : sign=('+' | '-')? postfix ;
postfix : (literal | call | name | '(' pipeline ')') access* ;
access : '.' name | '.'? '[' expression ']' ;
call : name '(' (argument (',' argument)*)? ')' ;
argument : '*' | (name '=')? pipeline ;

literal : LONG | REAL | TIMESPAN | BOOLEAN | TYPED | STRING+ | 'dynamic' '(' json ')' ;
json : '{' (STRING ':' json (',' STRING ':' json)*)? '}' | '[' (json (',' json)* ','?)? ']' | '-'? literal | 'null' ;

name
    : NAME | '[' STRING ']'
    | 'asc' | 'count' | 'default' | 'desc' | 'distinct' | 'extend' | 'filter' | 'first' | 'flags' | 'from' | 'invoke'
    | 'join' | 'kind' | 'last' | 'limit' | 'lookup' | 'matches' | 'nulls' | 'order' | 'parse' | 'project' | 'range'
    | 'print' | 'regex' | 'render' | 'sample' | 'sort' | 'step' | 'take' | 'to' | 'top' | 'view'
    ;

TEXT_TEST : '!'? ('has' | 'hasprefix' | 'hassuffix' | 'contains' | 'startswith' | 'endswith') '_cs'? ;
LIST_TEST : '!'? 'in' '~'? | 'has_any' | 'has_all' ;
RANGE_TEST : '!'? 'between' ;
HINT : 'hint.' [a-z_]+ ;
BOOLEAN : 'true' | 'false' | 'True' | 'False' | 'TRUE' | 'FALSE' ;
TYPED
    : ('bool' | 'boolean' | 'int' | 'long' | 'real' | 'double' | 'decimal' | 'date' | 'datetime' | 'time' | 'timespan'
      | 'guid' | 'typeof') ' '* '(' ~[()]* ')'
    ;
TIMESPAN
    : DIGITS ('.' DIGITS)?
      ('d' | 'h' | 'm' | 's' | 'ms' | 'min' | 'sec' | 'hr' 's'?
      | ('day' | 'hour' | 'minute' | 'second' | 'tick' | ('milli' | 'micro' | 'nano') ('sec' | 'second')?) 's'?)
    ;
// In "1..2" the first dot is not the number's.
REAL : DIGITS ('.' DIGITS EXPONENT? | EXPONENT | '.' {_input.LA(1) != '.'}?) ;
LONG : DIGITS | '0' [xX] [0-9a-fA-F]+ ;
STRING
    : [hH]? ('"' ('\\' ~[\r\n] | ~["\\\r\n])* '"' | '\'' ('\\' ~[\r\n] | ~['\\\r\n])* '\''
      | '@"' ('""' | ~["\r\n])* '"' | '@\'' ('\'\'' | ~['\r\n])* '\'' | '```' .*? '```')
    ;
NAME : [\p{L}_] [\p{L}\p{N}_]* ;
SPACE : ([\p{White_Space}\uFEFF]+ | '//' ~[\r\n]*) -> skip ;
OTHER : . ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : [eE] [+-]? DIGITS ;
