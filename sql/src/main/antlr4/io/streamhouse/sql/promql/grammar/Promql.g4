// The shape of PromQL. Types, and which modifier may follow what, are checked by ExpressionBuilder, which can word its errors.
grammar Promql;

options { caseInsensitive = true; }

@lexer::members {
    // Between square brackets a colon separates two durations. Elsewhere it is part of a metric's name.
    private boolean inBrackets;
}

query : expression EOF ;

// From the tightest binding to the loosest.
expression
    : expression '[' range=duration (colon=':' step=duration?)? ']'                      # ranged
    | expression OFFSET sign=('+' | '-')? durationAtom                                   # offset
    | expression '@' (sign=('+' | '-')? number | NAME '(' ')')                           # at
    | expression edge=(ANCHORED | SMOOTHED)                                              # edged
    | <assoc=right> expression operator='^' modifiers expression                         # binary
    | sign=('+' | '-') expression                                                        # signed
    | expression operator=('*' | '/' | '%' | ATAN2) modifiers expression                 # binary
    | expression operator=('+' | '-') modifiers expression                               # binary
    | expression operator=('==' | '!=' | '<' | '<=' | '>' | '>=' | '</' | '>/') modifiers expression # binary
    | expression operator=(AND | UNLESS) modifiers expression                            # binary
    | expression operator=OR modifiers expression                                        # binary
    | NAME before=grouping? '(' (expression (',' expression)*)? ')' after=grouping?      # call
    | (metric matchers? | matchers)                                                      # selector
    | '(' expression ')'                                                                 # parenthesized
    | number                                                                             # numeric
    | STRING                                                                             # text
    ;

modifiers : BOOL? ((ON | IGNORING) matched=labels ((GROUP_LEFT | GROUP_RIGHT) included=labels?)?)? fill* ;

fill : side=(FILL | FILL_LEFT | FILL_RIGHT) '(' sign=('+' | '-')? number ')' ;

grouping : (BY | WITHOUT) labels ;

labels : '(' (label (',' label)* ','?)? ')' ;

matchers : '{' (matcher (',' matcher)* ','?)? '}' ;

matcher
    : label operator=('=' | '!=' | '=~' | '!~') STRING
    | STRING
    ;

metric : word | METRIC ;

label : word | STRING | ATAN2 | BOOL | ON | IGNORING | GROUP_LEFT | GROUP_RIGHT | INF | NAN ;

word : NAME | AND | OR | UNLESS | BY | WITHOUT | OFFSET | ANCHORED | SMOOTHED | FILL | FILL_LEFT | FILL_RIGHT ;

duration
    : <assoc=right> duration operator='^' duration
    | sign=('+' | '-') duration
    | duration operator=('*' | '/' | '%') duration
    | duration operator=('+' | '-') duration
    | durationAtom
    ;

durationAtom
    : number
    | NAME '(' (duration ',' duration)? ')'
    | '(' duration ')'
    ;

number : NUMBER | DURATION | INF | NAN ;

AND : 'and' ;
OR : 'or' ;
UNLESS : 'unless' ;
ATAN2 : 'atan2' ;
BY : 'by' ;
WITHOUT : 'without' ;
ON : 'on' ;
IGNORING : 'ignoring' ;
GROUP_LEFT : 'group_left' ;
GROUP_RIGHT : 'group_right' ;
BOOL : 'bool' ;
OFFSET : 'offset' ;
ANCHORED : 'anchored' ;
SMOOTHED : 'smoothed' ;
FILL : 'fill' ;
FILL_LEFT : 'fill_left' ;
FILL_RIGHT : 'fill_right' ;
INF : 'inf' ;
NAN : 'nan' ;

OPEN_BRACKET : '[' { inBrackets = true; } ;
CLOSE_BRACKET : ']' { inBrackets = false; } ;

DURATION : ([0-9]+ ('ms' | [smhdwy]))+ ;

NUMBER
    : '0x' ('_'? [0-9a-f])+
    | (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('e' [+-]? DIGITS)?
    ;

NAME : [a-z_] [a-z_0-9]* ;

// Were the test last, each piece of a:a:a in brackets would be read to the end of the run.
METRIC : [a-z_:] { !inBrackets }? [a-z_0-9:]* ;

STRING
    : '"' (~["\\\n] | '\\' .)* '"'
    | '\'' (~['\\\n] | '\\' .)* '\''
    | '`' ~'`'* '`'
    ;

SPACE : ([ \t\r\n]+ | '#' ~[\r\n]*) -> skip ;

UNEXPECTED : . ;

fragment DIGITS : [0-9] ('_'? [0-9])* ;
