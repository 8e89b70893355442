<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="toolsieve trial" tests="{{ report.runs|length }}" failures="{{ report.runs|selectattr("new")|list|length }}">
{%- for suite in report.totals %}
{%- set runs = report.runs|selectattr("suite", "eq", suite)|list %}
  <testsuite name="{{ suite }}" tests="{{ runs|length }}" failures="{{ runs|selectattr("new")|list|length }}">
  {%- for run in runs %}
    <testcase classname="{{ suite }}" name="{{ run.name }}">
    {%- if run.new %}<failure type="{{ run.outcome }}" message="{{ run.detail }}">
      {%- for failure in report.failures if run.name in failure.runs %}{{ failure.replay }}{% endfor -%}
    </failure>
    {%- elif run.outcome in failing %}<skipped message="{{ run.outcome }}, as the baseline expects"/>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
